// Charts on one time axis. Each is handed only the rows in view, thinned to its width, so that its
// speed does not depend on the number of candles.
'use strict';

/** One chart. Each of its `lines` is {label, values, combine, colour, options}. */
class Chart {
  constructor(stack, {title, height, lines, write = significant, note = '', overlay, axis}) {
    Object.assign(this, {lines, write, overlay, axis});
    this.readouts = lines.map(() => element('span'));
    this.plot = element('div', {style: `width: 100%; height: ${height}px`});
    this.crosshair = element('div', {className: 'crosshair', hidden: true});
    const keys = lines.map((line, index) => this.key(line, index));
    stack.home.append(
      element('div', {className: 'legend'}, element('b', {}, title), ...keys,
        element('span', {className: 'quiet'}, note)),
      element('div', {className: 'frame'}, this.plot, this.crosshair));
    this.graph = new Dygraph(this.plot, this.rowsOf(stack.buckets), this.options(stack));
  }

  /** A line's entry in the legend. A click on a coloured one hides or shows the line. */
  key(line, index) {
    const key = element('span', {},
      element('span', {className: 'quiet'}, `${line.label} `), this.readouts[index]);
    if (!line.colour) return key;
    key.prepend(element('i', {style: `background: ${line.colour}`}));
    return Object.assign(key, {
      className: 'switch',
      title: 'Hide or show',
      onclick: () => this.graph.setVisibility(index, !key.classList.toggle('off')),
    });
  }

  options(stack) {
    // dygraphs renders labels as HTML, so its series are only numbered, and we draw the legend.
    const series = Object.fromEntries(this.lines.map((line, index) =>
      [`s${index}`, {color: line.colour, ...line.options}]));
    if (this.overlay) series.overlay = {plotter: this.overlay};
    return {
      labels: ['time', ...Object.keys(series)],
      series,
      legend: 'never',
      labelsUTC: true,
      dateWindow: stack.range,
      strokeWidth: 1.4,
      highlightCircleSize: 0,
      yRangePad: 10,
      axisLabelFontSize: 11,
      axisLineColor: colour('rule'),
      gridLineColor: colour('rule'),
      gridLineWidth: 1,
      axes: {
        y: {axisLabelWidth: 68, axisLabelFormatter: significant, pixelsPerLabel: 26, ...this.axis},
      },
      interactionModel: {...Dygraph.defaultInteractionModel, dblclick: () => stack.showAll()},
      drawCallback: (graph) => stack.follow(graph.xAxisRange()),
      highlightCallback: (event, time, points, row) => stack.point(row),
      unhighlightCallback: () => stack.point(),
    };
  }

  rowsOf(buckets) {
    this.rows = buckets.map((bucket) => [
      new Date(bucket.time),
      ...this.lines.map((line) => thin(line.values, bucket, line.combine ?? keep.last)),
      ...(this.overlay ? [null] : []),
    ]);
    return this.rows;
  }

  show(buckets, range) {
    this.graph.updateOptions({file: this.rowsOf(buckets), dateWindow: range, valueRange: null});
  }

  point(row, withCrosshair) {
    const [time, ...values] = this.rows[row];
    this.readouts.forEach((readout, index) => readout.replaceChildren(this.write(values[index])));
    this.crosshair.hidden = !withCrosshair;
    this.crosshair.style.left = `${this.graph.toDomXCoord(time.getTime())}px`;
  }
}

class ChartStack {
  constructor(home, clock, times, timeframe) {
    Object.assign(this, {home, clock, times, timeframe, charts: []});
    this.whole = [times[0] - timeframe / 2, times.at(-1) + timeframe / 2];
    this.show(this.whole);
    home.addEventListener('wheel', (event) => this.zoomByWheel(event), {passive: false});
  }

  replace(layouts) {
    for (const chart of this.charts) chart.graph.destroy();
    this.home.replaceChildren();
    this.charts = layouts.map((layout) => new Chart(this, layout));
    this.point();
  }

  /** Shows a range of time, after fitting it inside the data and to at least ten candles. */
  show([from, to]) {
    const [start, end] = this.whole;
    const length = Math.min(Math.max(to - from, 10 * this.timeframe), end - start);
    const left = Math.min(Math.max((from + to - length) / 2, start), end - length);
    this.range = [left, left + length];
    this.buckets = bucketsOf(this.times, this.range, Math.max(this.home.clientWidth / 2, 100));
    for (const chart of this.charts) chart.show(this.buckets, [...this.range]);
    this.point();
  }

  showAll() {
    this.show(this.whole);
  }

  showLength(length) {
    const middle = (this.range[0] + this.range[1]) / 2;
    this.show([middle - length / 2, middle + length / 2]);
  }

  /** Called when a chart is drawn. If the user moved it, the others move to the same range. */
  follow(range) {
    if (range[0] === this.range[0] && range[1] === this.range[1]) return;
    queueMicrotask(() => this.show(range));
  }

  zoomByWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const {graph, plot} = this.charts[0];
    const anchor = graph.toDataXCoord(event.clientX - plot.getBoundingClientRect().left);
    const factor = event.deltaY > 0 ? 1.25 : 0.8;
    this.show(this.range.map((time) => anchor + (time - anchor) * factor));
  }

  /** Reads out the values of a bucket: the one under the mouse, or else the last. */
  point(hovered) {
    const row = hovered ?? this.buckets.length - 1;
    const {first, end} = this.buckets[row];
    const more = end - first > 1 ? `, ${end - first} candles` : '';
    this.clock.replaceChildren(`${moment(this.times[first])} UTC${more}`);
    for (const chart of this.charts) chart.point(row, hovered !== undefined);
  }
}
