// The two charts. dygraphs writes labels as markup, so it is given only numbers and our own names.
'use strict';

const graphs = new Map();

function drawChart(id, rows, options, whenEmpty) {
  const home = byId(id);
  if (rows.length < 2) {
    graphs.get(id)?.destroy();
    graphs.delete(id);
    home.replaceChildren(element('p', {className: 'empty'}, whenEmpty));
    return;
  }
  const all = {
    legend: 'never', labelsUTC: true, interactionModel: {}, highlightCircleSize: 0, xRangePad: 8,
    gridLineColor: colour('rule'), axisLineColor: colour('rule'), axisLabelFontSize: 11,
    axes: {y: {axisLabelFormatter: significant, axisLabelWidth: 56}, x: {pixelsPerLabel: 80}},
    ...options,
  };
  if (graphs.has(id)) graphs.get(id).updateOptions({...all, file: rows});
  else graphs.set(id, new Dygraph(home, rows, all));
}

function drawEquity({points}) {
  drawChart('equity', points.map((point) => [new Date(point.time), point.backtest, point.live]), {
    labels: ['time', 'backtest', 'live'],
    colors: [colour('backtest'), colour('accent')],
    strokeWidth: 1.6,
  }, 'The curves begin once two candles have closed.');
}

function plotBothSides({drawingContext: pen, dygraph}, {live, backtest}) {
  const ends = (trade) => [
    dygraph.toDomCoords(Date.parse(trade.entry_time), trade.entry_price),
    dygraph.toDomCoords(Date.parse(trade.exit_time), trade.exit_price),
  ];
  pen.lineWidth = 1.5;
  pen.strokeStyle = colour('backtest');
  for (const [x, y] of backtest.flatMap(ends)) {
    pen.beginPath();
    pen.arc(x, y, 8, 0, 2 * Math.PI);
    pen.stroke();
  }
  pen.fillStyle = pen.strokeStyle = colour('accent');
  for (const trade of live) drawTrade(pen, trade, ...ends(trade));
}

function drawCandles(chart) {
  const shown = chart.candles.slice(-Math.floor(byId('candles').clientWidth / 5));
  const rows = shown.map(({time, open, high, low, close}) => [new Date(time), open, high, low, close, close]);
  drawChart('candles', rows, {
    labels: ['time', 'open', 'high', 'low', 'close', 'trades'],
    plotter: plotCandles,
    series: {trades: {plotter: (event) => plotBothSides(event, chart)}},
  }, 'No candle has come yet.');
}
