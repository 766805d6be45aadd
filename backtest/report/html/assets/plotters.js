// What dygraphs does not draw itself: candles and trades.
'use strict';

/** Draws the first four series, which are the open, high, low and close. */
function plotCandles({seriesIndex, allSeriesPoints, drawingContext: pen, dygraph}) {
  if (seriesIndex !== 0) return;
  const [opens, highs, lows, closes] = allSeriesPoints;
  let room = dygraph.getArea().w / 10;
  for (let index = 1; index < opens.length; ++index) {
    room = Math.min(room, opens[index].canvasx - opens[index - 1].canvasx);
  }
  const halfBody = Math.min(Math.floor(room * 0.3), 8);
  const [filled, hollow] = [colour('candle'), colour('card')];
  opens.forEach((open, index) => {
    if (!Number.isFinite(open.yval)) return;
    const x = Math.round(open.canvasx);
    const [high, low, close] = [highs[index], lows[index], closes[index]];
    const top = Math.min(open.canvasy, close.canvasy);
    const height = Math.max(Math.abs(open.canvasy - close.canvasy), 1);
    pen.fillStyle = filled;
    pen.fillRect(x, high.canvasy, 1, Math.max(low.canvasy - high.canvasy, 1));
    pen.fillRect(x - halfBody, top, 2 * halfBody + 1, height);
    if (close.yval > open.yval && halfBody > 0 && height > 2) {
      pen.fillStyle = hollow;
      pen.fillRect(x - halfBody + 1, top + 1, 2 * halfBody - 1, height - 2);
    }
  });
}

function drawDot(pen, [x, y], radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function drawTrade(pen, trade, entry, exit) {
  pen.setLineDash([4, 3]);
  pen.beginPath();
  pen.moveTo(...entry);
  pen.lineTo(...exit);
  pen.stroke();

  const [x, y] = entry;
  const base = y + (trade.side === 'long' ? 10 : -10);
  pen.beginPath();
  pen.moveTo(x, y);
  pen.lineTo(x - 6, base);
  pen.lineTo(x + 6, base);
  pen.fill();
  drawDot(pen, exit, 4);
}

/** Draws the trades in view. If full marks would hide the price, each is a dot at its exit. */
function plotTrades({drawingContext: pen, dygraph}, trades) {
  const [from, to] = dygraph.xAxisRange();
  const shown = trades.filter((trade) => trade.exit_time >= from && trade.entry_time <= to);
  const crowded = shown.length > dygraph.getArea().w / 8;
  const [gain, loss] = [colour('gain'), colour('loss')];
  pen.lineWidth = 1.5;
  for (const trade of shown) {
    pen.fillStyle = pen.strokeStyle = trade.profit > 0 ? gain : loss;
    const exit = dygraph.toDomCoords(trade.exit_time, trade.exit_price);
    if (crowded) drawDot(pen, exit, 1.6);
    else drawTrade(pen, trade, dygraph.toDomCoords(trade.entry_time, trade.entry_price), exit);
  }
}
