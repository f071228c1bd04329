import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, beforeEach } from '@jest/globals';
import { scratch } from '../support/files.js';

export const COMMIT = 'c0'.repeat(20);

export const filesIn = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));

const isLarge = (name) => /\.(safetensors|bin)$/.test(name);

export const etagOf = (name, bytes) =>
  (isLarge(name) ? createHash('sha256') : createHash('sha1').update(`blob ${bytes.length}\0`))
    .update(bytes)
    .digest('hex');

const servers = [];

export async function listen(handle) {
  const server = createServer(handle);
  servers.push(server);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return Object.assign(server, { origin: `http://127.0.0.1:${server.address().port}` });
}

export function stopServers() {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
}

/** Gives each test an empty cache, and none of the machine's Hub or proxy settings. */
export function useOwnHubSettings() {
  const original = { ...process.env };
  beforeEach(() => {
    for (const name of Object.keys(process.env))
      if (/^(HF_|HUGGINGFACE_)|_proxy$/i.test(name)) delete process.env[name];
    process.env.HF_HOME = scratch();
  });
  afterEach(() => {
    stopServers();
    Object.assign(process.env, original);
  });
}

/**
 * Answers as the Hub does: small files by a relative redirect, large ones by a redirect to a CDN on another origin.
 * `hub.before` may answer a request itself, and says so by returning something.
 */
export async function startHub(files) {
  const hub = { files, commit: COMMIT, requests: [], before: undefined };
  const serve = (host, answer) => (request, response) => {
    const name = request.url.split('/').at(-1);
    const seen = { host, name, method: request.method, url: request.url, headers: request.headers };
    hub.requests.push(seen);
    if (hub.before?.(seen, response)) return;
    if (hub.files[name]) answer(seen, response, hub.files[name]);
    else response.writeHead(404).end();
  };
  const send = ({ headers }, response, bytes, more = {}) => {
    const start = Number(/bytes=(\d+)-/.exec(headers.range)?.[1] ?? 0);
    response
      .writeHead(start ? 206 : 200, { 'content-length': bytes.length - start, ...more })
      .end(bytes.subarray(start));
  };
  const cdn = await listen(serve('cdn', (seen, response, bytes) => send(seen, response, bytes, { etag: '"cdn"' })));
  const main = await listen(
    serve('hub', (seen, response, bytes) => {
      const etag = `"${etagOf(seen.name, bytes)}"`;
      const commit = { 'x-repo-commit': hub.commit };
      if (![hub.commit, 'main'].includes(seen.url.split('/').at(-2))) return response.writeHead(404).end();
      if (seen.url.startsWith('/api/')) return send(seen, response, bytes, { etag: `W/${etag}`, ...commit });
      if (!isLarge(seen.name)) return response.writeHead(307, { location: `/api/resolve-cache${seen.url}` }).end();
      const linked = { 'x-linked-etag': etag, 'x-linked-size': bytes.length, 'content-length': 0 };
      return response.writeHead(302, { location: `${cdn.origin}/${seen.name}`, ...linked, ...commit }).end();
    }),
  );
  process.env.HF_ENDPOINT = main.origin;
  return Object.assign(hub, { origins: [main.origin, cdn.origin] });
}

/** A run's access to the Hub, with a record of what the user was told. */
export function access(offline = false) {
  const notes = [];
  const tasks = [];
  const start = (label, total, unit) => {
    const task = { label, total, unit, done: 0 };
    tasks.push(task);
    return { advance: (amount) => (task.done += amount) };
  };
  return { offline, notes, tasks, observer: { note: (note) => notes.push(note), start } };
}

export function safetensors(tensors) {
  let end = 0;
  const header = Buffer.from(
    JSON.stringify(
      Object.fromEntries(
        Object.entries(tensors).map(([name, { length }]) => [
          name,
          { dtype: 'F32', shape: [length], data_offsets: [end, (end += 4 * length)] },
        ]),
      ),
    ),
  );
  const values = Object.values(tensors).map((tensor) => Buffer.from(Float32Array.from(tensor).buffer));
  return Buffer.concat([Buffer.from(BigInt64Array.of(BigInt(header.length)).buffer), header, ...values]);
}
