// Keeps the page up to date, and sends the operator's instructions.
'use strict';

let latest = null;
let heardAt = null;
let unsent = null;

async function refresh() {
  const status = await read('status');
  const pair = byId('pair');
  if (latest?.pairs.join() !== status.pairs.join()) {
    pair.replaceChildren(...status.pairs.map((name) => element('option', {value: name}, name)));
  }
  latest = status;
  moneyDecimals = Math.max(2, 6 - Math.floor(Math.log10(status.terms.cash)));
  [showHealth, showAgreement, showField, showCosts, showGuards].forEach((show) => show(status));
  showCauses(status.alignment);

  const [equity, candles, matches, rounds, positions, orders, evaluations, notices] = await Promise.all([
    'charts/equity', `charts/candles?pair=${encodeURIComponent(pair.value)}`, 'alignment?limit=8', 'rounds?limit=5',
    'positions', 'orders?limit=5', 'evaluations?limit=3', 'notices?limit=6',
  ].map(read));
  drawEquity(equity);
  drawCandles(candles);
  showMatches(matches);
  showRounds(rounds, status);
  showAccount(positions, orders);
  showHistory(evaluations, notices);
}

async function update() {
  let trouble = '';
  try {
    await refresh();
    heardAt = Date.now();
  } catch (error) {
    trouble = `The daemon does not answer (${error.message}). Trying again.` +
      (heardAt ? ` What you see is from ${moment(heardAt)} UTC.` : '');
    byId('state').textContent = 'no answer';
    byId('state').classList.remove('well');
    byId('pause').disabled = true;
  }
  Object.assign(byId('trouble'), {hidden: !trouble, textContent: trouble});
  document.body.classList.toggle('cut-off', Boolean(trouble));
}

async function keepUpdating() {
  if (!document.hidden || !heardAt) await update();
  setTimeout(keepUpdating, 1500);
}

async function send(name, fields = {}) {
  const hadToken = token.get() !== null;
  const answer = await instruct(name, fields).catch((error) =>
    `No answer (${error.message}); the daemon may have taken the instruction even so.`);
  const wantsToken = answer === null;
  unsent = wantsToken ? [name, fields] : null;
  const message = wantsToken ? (hadToken ? 'That token is wrong.' : '') : answer;
  Object.assign(byId('message'), {hidden: !message, textContent: message});
  byId('token-form').hidden = !wantsToken;
  if (wantsToken) {
    token.forget();
    byId('token').focus();
  }
  await update();
}

byId('pause').onclick = () => send(latest.paused ? 'resume' : 'pause');
byId('approve').onclick = () => send('approve', {round: Number(byId('approve').value)});
byId('rollback').onclick = () => send('rollback');
byId('pair').onchange = update;
byId('token-form').onsubmit = (event) => {
  event.preventDefault();
  token.set(byId('token').value);
  byId('token').value = '';
  send(...unsent);
};

if (location.hash.startsWith('#token=')) {
  token.set(location.hash.slice('#token='.length));
  history.replaceState(null, '', location.pathname);
}
keepUpdating();
