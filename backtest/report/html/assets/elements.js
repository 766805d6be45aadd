// Builds the page's elements and writes its numbers. Text only ever enters the page as text nodes,
// so that no name can become markup.
'use strict';

const byId = (id) => document.getElementById(id);
const embedded = (id) => JSON.parse(byId(id).textContent);
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const orDash = (write) => (value) => (Number.isFinite(value) ? write(value) : '-');
const fixed = (decimals) => orDash((value) => value.toFixed(decimals));
const percent = orDash((value) => `${(100 * value).toFixed(2)}%`);
// The charts' 32-bit floats hold seven significant digits.
const sevenDigits = new Intl.NumberFormat('en', {maximumSignificantDigits: 7, useGrouping: false});
const significant = orDash(sevenDigits.format);
const moment = (time) =>
  new Date(time).toISOString().slice(0, 19).replace('T', ' ').replace(/:00$/, '');

function cell(text, signed = false) {
  const value = signed ? parseFloat(text) : 0;
  return element('td', {className: value > 0 ? 'gain' : value < 0 ? 'loss' : ''}, text);
}
