// Fills the page from the data that page.cpp put into it.
'use strict';

const traceColours = ['#e8930c', '#8b5cf6', '#0ea5b7', '#d9569b', '#7a9a1e', '#3b82f6'];
const signedLabels = ['Total return', 'CAGR', 'Buy and hold', 'Expectancy', 'Profit', 'Return'];
const day = 86400000;
const periods = {'All': Infinity, '1y': 365 * day, '1m': 30 * day, '1w': 7 * day, '1d': day};

function card(title, ...parts) {
  return element('section', {className: 'card scroll'},
    element('h2', {}, title), element('table', {}, ...parts));
}

function sectionCard({title, rows}) {
  return card(title, ...rows.map(([label, value]) =>
    element('tr', {}, cell(label), cell(value, signedLabels.includes(label)))));
}

function breakdownCard([headings, ...rows]) {
  const cells = (row) => row.map((text, at) => cell(text, signedLabels.includes(headings[at])));
  return card(`By ${headings[0].toLowerCase()}`,
    element('tr', {}, ...headings.map((heading) => element('th', {}, heading))),
    ...rows.map((row) => element('tr', {}, ...cells(row))));
}

function showSummary(result, words) {
  const traded = result.pairs.length > 3 ? `${result.pairs.length} pairs` : result.pairs.join(', ');
  document.title = byId('title').textContent = `${result.strategy} on ${traded}`;
  byId('subtitle').append(
    `${result.timeframe} candles from ${moment(result.first)} to ${moment(result.last)} UTC`);
  byId('warnings').append(...result.warnings.map((text) => element('li', {}, text)));
  byId('sections').append(...words.sections.map(sectionCard));
  byId('deepest').append(words.deepest_drawdown);
  for (const {label, text} of words.facts) {
    byId('facts').append(element('dt', {}, label), element('dd', {}, text));
  }
  byId('breakdowns').append(...words.breakdowns.map(breakdownCard));
  byId('manifest').append(JSON.stringify(result.manifest, null, 2));
  byId('licence').append(words.licence);
}

/** Lays out a pair's price chart, and a chart for each trace that is not on the price's scale. */
async function pairLayouts(data, index) {
  const pair = data.pairs[index];
  const candles = await Promise.all(
    [['open', keep.first], ['high', keep.most], ['low', keep.least], ['close', keep.last]].map(
      async ([label, combine]) =>
        ({label, combine, values: await unpack(pair[label]), options: {plotter: plotCandles}})));
  const traces = await Promise.all(data.traces.map(async ({name, on_price}, trace) => ({
    label: name,
    onPrice: on_price,
    colour: traceColours[trace % traceColours.length],
    values: await unpack(pair.traces[trace]),
    options: {strokeWidth: 1.1},
  })));
  const trades = data.trades.filter((trade) => trade.pair === index);
  return [
    {
      title: pair.name,
      height: 360,
      lines: [...candles, ...traces.filter((trace) => trace.onPrice)],
      overlay: (event) => plotTrades(event, trades),
      note: '▲ long  ▼ short  ● exit, green for a profit',
    },
    ...traces.filter((trace) => !trace.onPrice).map((trace) =>
      ({title: 'Trace', height: 130, lines: [trace]})),
  ];
}

async function accountLayouts(data, money) {
  const [equity, held, falls] =
    await Promise.all([data.equity, data.held, data.drawdown].map((text) => unpack(text)));
  return [
    {
      title: 'Equity',
      height: 220,
      write: money,
      lines: [
        {label: 'strategy', values: equity, colour: colour('accent'), options: {strokeWidth: 1.8}},
        {label: 'buy and hold', values: held, colour: colour('candle'), options: {strokeWidth: 1}},
      ],
    },
    {
      title: 'Drawdown',
      height: 140,
      write: percent,
      axis: {includeZero: true, axisLabelFormatter: (fall) => `${significant(100 * fall)}%`},
      lines: [{
        label: 'from the peak',
        values: falls.map((fall) => -fall),
        combine: keep.least,
        colour: colour('loss'),
        options: {fillGraph: true, strokeWidth: 1},
      }],
    },
  ];
}

async function showCharts(data, money) {
  const times = await unpack(data.times, Float64Array);
  const stack = new ChartStack(byId('charts'), byId('moment'), times, data.timeframe);
  const account = await accountLayouts(data, money);
  const choice = byId('pair');
  const showPair = async () => {
    const index = choice.selectedIndex;
    const layouts = await pairLayouts(data, index);
    if (index === choice.selectedIndex) stack.replace([...layouts, ...account]);
  };
  for (const pair of data.pairs) choice.append(element('option', {}, pair.name));
  choice.onchange = showPair;
  byId('pair-choice').hidden = data.pairs.length === 1;
  for (const [label, length] of Object.entries(periods)) {
    const whole = stack.whole[1] - stack.whole[0];
    if (length < 10 * data.timeframe || (length >= whole && length < Infinity)) continue;
    byId('periods').append(
      element('button', {onclick: () => stack.showLength(Math.min(length, whole))}, label));
  }
  new TradeTable(data, money, async (trade) => {
    const margin = Math.max(trade.exit_time - trade.entry_time, 40 * data.timeframe);
    stack.show([trade.entry_time - margin, trade.exit_time + margin]);
    choice.selectedIndex = trade.pair;
    await showPair();
    byId('chart-card').scrollIntoView();
  });
  await showPair();
}

async function showReport() {
  const words = embedded('words');
  showSummary(embedded('result'), words);
  await showCharts(embedded('chart-data'), fixed(words.money_decimals));
}

const reportShown = showReport().catch((error) => {
  byId('failure').hidden = false;
  byId('failure').append(`This report could not be drawn: ${error}`);
});
