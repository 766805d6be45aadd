// Talks to the daemon. The token lives in this tab alone.
'use strict';

const token = {
  get: () => sessionStorage.getItem('token'),
  set: (value) => sessionStorage.setItem('token', value.trim()),
  forget: () => sessionStorage.removeItem('token'),
};

// Relative, so that a proxy may serve the page under a path. A user name in the page's own address
// must stay out of it.
const route = (path) => new URL(`api/v1/${path}`, location.origin + location.pathname);

async function read(path) {
  const reply = await fetch(route(path), {signal: AbortSignal.timeout(5000)});
  const body = await reply.json();
  if (!reply.ok) throw new Error(body.error);
  return body;
}

/** Gives the daemon's own words, or nothing when it wants another token. */
async function instruct(name, fields) {
  if (!/^[!-~]+$/.test(token.get() ?? '')) return null;
  const reply = await fetch(route(name), {
    method: 'POST',
    headers: {authorization: `Bearer ${token.get()}`},
    body: JSON.stringify(fields),
    signal: AbortSignal.timeout(10000),
  });
  if (reply.status === 401) return null;
  const body = await reply.json();
  return body.message ?? `Refused: ${body.error}`;
}
