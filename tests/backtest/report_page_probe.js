// report_page_test.cpp adds this script to a report. It uses the page as a reader would, and leaves
// what it saw in the element "probe".
'use strict';

const errors = [];
addEventListener('error', (event) => errors.push(event.message));

const texts = (selector) => [...document.querySelectorAll(selector)].map((one) => one.textContent);

/** Counts the coloured pixels on a chart's first canvas, which has the series and a grey grid. */
function colouredPixels(frame) {
  const canvas = frame.querySelector('canvas');
  const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let at = 0; at < data.length; at += 4) {
    if (data[at + 3] > 0 && Math.abs(data[at] - data[at + 2]) > 60) ++count;
  }
  return count;
}

function charts() {
  return [...document.querySelectorAll('.frame')].map((frame) => ({
    legend: frame.previousElementSibling.textContent,
    pixels: colouredPixels(frame),
    axis: [...frame.querySelectorAll('.dygraph-axis-label-x')].map((one) => one.textContent),
  }));
}

function dragOver(frame) {
  const canvas = frame.querySelectorAll('canvas')[1];
  const {left, top} = canvas.getBoundingClientRect();
  for (const [type, x] of [['mousedown', 300], ['mousemove', 400], ['mouseup', 400]]) {
    canvas.dispatchEvent(new MouseEvent(type, {clientX: left + x, clientY: top + 50, bubbles: true}));
  }
  return new Promise((resolve) => setTimeout(resolve));
}

(async () => {
  await reportShown;
  const seen = {whole: charts()};
  await dragOver([...document.querySelectorAll('.frame')].at(-1));
  seen.zoomed = charts();
  byId('pair').selectedIndex = 1;
  await byId('pair').onchange();
  Object.assign(seen, {
    other: charts(),
    title: byId('title').textContent,
    warnings: byId('warnings').textContent,
    choices: texts('option'),
    tables: texts('#breakdowns td'),
    trades: texts('#trades td'),
    licence: byId('licence').textContent,
    failure: byId('failure').textContent,
    images: document.images.length,
    injected: window.injected ?? false,
    errors,
  });
  const safe = JSON.stringify(seen).replaceAll('<', '\\u003c');
  document.head.append(element('script', {id: 'probe', type: 'application/json'}, safe));
})();
