import { mkdirSync, readdirSync, readFileSync, readlinkSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from '@jest/globals';
import { fetchModels, verifyModels } from '../../src/commands/models.js';
import { resolveCheckpoint } from '../../src/models/checkpoint.js';
import { pinnedFiles } from '../../src/models/hub/repository.js';
import { fixture, scratch, write } from '../support/files.js';
import {
  access,
  COMMIT,
  etagOf,
  filesIn,
  listen,
  safetensors,
  startHub,
  stopServers,
  useOwnHubSettings,
} from './mock-hub.js';

const WEIGHTS = 'model.safetensors';
const TINY = filesIn(fixture('bertscore/bert'));
const BYTES = TINY[WEIGHTS];
const LARGE = safetensors({ filler: new Float32Array(4_300_000) });

useOwnHubSettings();
let hub;
beforeEach(async () => {
  hub = await startHub({ ...TINY });
});

const repository = (...parts) => join(process.env.HF_HOME, 'hub/models--acme--tiny', ...parts);
const fetchWeights = async (run = access()) => (await resolveCheckpoint('acme/tiny', run)).path(WEIGHTS);
const fromCdn = () => hub.requests.filter(({ host }) => host === 'cdn');
const holds = (path, bytes) => readFileSync(path).equals(bytes);

function keepPart(bytes) {
  mkdirSync(repository('blobs'), { recursive: true });
  writeFileSync(repository('blobs', `${etagOf(WEIGHTS, BYTES)}.dialeval.incomplete`), bytes);
}

describe('a download', () => {
  test("lands in Python's layout, with the digest that the same files have in a folder", async () => {
    const checkpoint = await resolveCheckpoint('acme/tiny', access());
    expect(fromCdn()).toEqual([]);
    expect(checkpoint.digest).toBe((await resolveCheckpoint(fixture('bertscore/bert'), access())).digest);

    const path = await checkpoint.path(WEIGHTS);
    expect(path).toBe(repository('snapshots', COMMIT, WEIGHTS));
    expect(readlinkSync(path)).toBe(`../../blobs/${etagOf(WEIGHTS, BYTES)}`);
    expect(holds(path, BYTES)).toBe(true);
    expect(readFileSync(repository('refs/main'), 'utf8')).toBe(COMMIT);
    expect(hub.requests.every(({ headers }) => headers['accept-encoding'] === 'identity')).toBe(true);
  });

  test('shows its progress', async () => {
    hub.files[WEIGHTS] = LARGE;
    const run = access();
    await fetchWeights(run);
    expect(run.tasks).toEqual([{ label: expect.stringContaining('acme/tiny'), total: 17, unit: 'MB', done: 17 }]);
  });

  test('sends the token to the Hub and not to its CDN', async () => {
    process.env.HF_TOKEN = 'hf_example';
    await fetchWeights();
    const sent = new Set(hub.requests.map(({ host, headers }) => `${host} ${headers.authorization}`));
    expect([...sent]).toEqual(['hub Bearer hf_example', 'cdn undefined']);
  });

  test('goes on from where the connection broke', async () => {
    hub.before = ({ host }, response) =>
      host === 'cdn' &&
      fromCdn().length === 1 &&
      response.writeHead(200, { 'content-length': BYTES.length }).write(BYTES.subarray(0, 5000), () => {
        setTimeout(() => response.destroy(), 300);
      }) !== undefined;
    expect(holds(await fetchWeights(), BYTES)).toBe(true);
    expect(fromCdn().at(-1).headers.range).toBe('bytes=5000-');
  });

  test('starts again when the server ignores the range', async () => {
    keepPart(BYTES.subarray(0, 5000));
    hub.before = ({ host }, response) => host === 'cdn' && response.end(BYTES);
    expect(holds(await fetchWeights(), BYTES)).toBe(true);
    expect(fromCdn().map(({ headers }) => headers.range)).toEqual(['bytes=5000-']);
  });

  test('starts again when the part that was kept is damaged', async () => {
    keepPart(Buffer.alloc(5000));
    expect(holds(await fetchWeights(), BYTES)).toBe(true);
    expect(fromCdn().map(({ headers }) => headers.range)).toEqual(['bytes=5000-', undefined]);
  });

  test('keeps nothing that fails its checksum', async () => {
    hub.before = ({ host }, response) => host === 'cdn' && response.end(Buffer.alloc(BYTES.length));
    await expect(fetchWeights()).rejects.toMatchObject({
      exitCode: 3,
      message: expect.stringMatching(/wrong checksum/),
    });
    expect(readdirSync(repository('blobs')).filter((name) => name.length > 40)).toEqual([]);
  });

  test('waits as RateLimit says, and outlasts a server error', async () => {
    const times = [];
    hub.before = ({ host }, response) => {
      if (host !== 'cdn') return false;
      times.push(Date.now());
      if (times.length === 1) return response.writeHead(429, { ratelimit: '"resolvers";r=0;t=1' }).end();
      return times.length === 2 && response.writeHead(502).end();
    };
    expect(holds(await fetchWeights(), BYTES)).toBe(true);
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(1000);
  });

  test('happens once when several runs want the same file', async () => {
    const paths = await Promise.all([fetchWeights(), fetchWeights(), fetchWeights()]);
    expect(paths.every((path) => holds(path, BYTES))).toBe(true);
    expect(fromCdn()).toHaveLength(1);
  });

  test('replaces a cached file that was cut short', async () => {
    writeFileSync(await fetchWeights(), BYTES.subarray(0, 100));
    expect(holds(await fetchWeights(), BYTES)).toBe(true);
  });

  test('goes through the proxy of the environment', async () => {
    const tunnels = new Set();
    const proxy = await listen(() => undefined);
    proxy.on('connect', ({ url }, client) => {
      if (!hub.origins.includes(`http://${url}`)) return client.destroy();
      tunnels.add(`http://${url}`);
      const server = connect(Number(url.split(':')[1]), '127.0.0.1', () => {
        client.write('HTTP/1.1 200 OK\r\n\r\n');
        client.pipe(server).pipe(client);
      });
      for (const socket of [client, server]) socket.on('error', () => undefined);
    });
    process.env.HTTP_PROXY = proxy.origin;
    await fetchWeights();
    expect([...tunnels]).toEqual(hub.origins);
  });

  test('honours HF_HUB_CACHE, and says so when that cannot be written', async () => {
    process.env.HF_HUB_CACHE = scratch();
    expect(await fetchWeights()).toContain(process.env.HF_HUB_CACHE);
    process.env.HF_HUB_CACHE = write('a-file', '');
    await expect(fetchWeights()).rejects.toMatchObject({ exitCode: 3, message: expect.stringMatching(/cannot save/) });
  });

  test.each([
    [401, /refuses acme\/tiny .*HF_TOKEN/],
    [404, /acme\/tiny is neither a folder nor a model/],
    [200, /gave no commit, checksum and size .*proxy/],
  ])('explains a bare HTTP %d', async (status, message) => {
    hub.before = (_, response) => response.writeHead(status).end();
    await expect(fetchWeights()).rejects.toMatchObject({ exitCode: 3, message: expect.stringMatching(message) });
    expect(hub.requests).toHaveLength(1);
  });
});

describe('without the network', () => {
  test.each([
    ['--offline', () => access(true)],
    [
      'HF_HUB_OFFLINE',
      () => {
        process.env.HF_HUB_OFFLINE = '1';
        return access();
      },
    ],
  ])('%s asks nothing, and names the command that fetches what is missing', async (_, offline) => {
    const { digest } = await resolveCheckpoint('acme/tiny', access());
    const path = await fetchWeights();
    hub.requests.length = 0;
    expect(await fetchWeights(offline())).toBe(path);
    expect((await resolveCheckpoint('acme/tiny', offline())).digest).toBe(digest);
    await expect(resolveCheckpoint('acme/other', offline())).rejects.toThrow('dialeval models fetch acme/other');
    await expect((await resolveCheckpoint('roberta-base', offline())).tensors()).rejects.toThrow('fetch roberta-base');
    expect(hub.requests).toEqual([]);
  });

  test('a Hub that is out of reach leaves the cached copy, with a note', async () => {
    const path = await fetchWeights();
    stopServers();
    const run = access();
    expect(await fetchWeights(run)).toBe(path);
    expect(run.notes).toEqual([expect.stringContaining('Using the cached copy of acme/tiny')]);
    await expect(resolveCheckpoint('acme/other', run)).rejects.toThrow(/could not be fetched .*check the network/);
  });
});

describe('a pinned model', () => {
  const etag = etagOf(WEIGHTS, BYTES);
  const pin = {
    repository: 'FacebookAI/roberta-base',
    commit: COMMIT,
    files: { [WEIGHTS]: { size: BYTES.length, sha256: etag, etag } },
  };
  const fetchPinned = (run = access()) => pinnedFiles(pin, run).get(WEIGHTS).path();

  test('is one model with or without its owner, and costs no request to resolve', async () => {
    const run = access();
    const checkpoint = await resolveCheckpoint('roberta-base', run);
    expect(await resolveCheckpoint('FacebookAI/roberta-base', run)).toBe(checkpoint);
    expect(checkpoint).toMatchObject({
      name: 'roberta-base',
      config: { model_type: 'roberta', num_hidden_layers: 12 },
    });
    expect(hub.requests).toEqual([]);
  });

  test('comes from a mirror that numbers its commits differently, once', async () => {
    hub.commit = 'd1'.repeat(20);
    expect(holds(await fetchPinned(), BYTES)).toBe(true);
    hub.requests.length = 0;
    expect(holds(await fetchPinned(), BYTES)).toBe(true);
    expect(hub.requests).toEqual([]);
  });

  test('is found where Python keeps it under the name without an owner', async () => {
    await fetchPinned();
    const cache = join(process.env.HF_HOME, 'hub');
    renameSync(join(cache, 'models--FacebookAI--roberta-base'), join(cache, 'models--roberta-base'));
    expect(holds(await fetchPinned(access(true)), BYTES)).toBe(true);
  });

  test('is refused when the Hub has other weights under its name', async () => {
    await expect((await resolveCheckpoint('roberta-base', access())).tensors()).rejects.toThrow(
      /does not have the pinned/,
    );
    expect(fromCdn()).toEqual([]);
  });
});

describe('models fetch and verify', () => {
  test('fetch takes what the chosen metrics need', async () => {
    const { rows } = await fetchModels([], { preset: 'permissive', set: ['bertscore.model=acme/tiny'] });
    expect(rows).toMatchObject([{ model: 'acme/tiny', status: 'verified' }]);
    expect(holds(await fetchWeights(access(true)), BYTES)).toBe(true);
    expect((await fetchModels([], { preset: 'lexical' })).rows).toEqual([]);
  });

  test('verify finds one changed byte, and fetch mends it', async () => {
    hub.files[WEIGHTS] = LARGE;
    const path = await fetchWeights();
    writeFileSync(path, Buffer.concat([LARGE.subarray(0, -1), Buffer.of(1)]));
    expect(statSync(path).size).toBe(LARGE.length);
    expect((await verifyModels(['acme/tiny'], {})).rows).toMatchObject([
      { status: 'unusable', problems: [expect.stringContaining('dialeval models fetch acme/tiny')] },
    ]);
    await fetchModels(['acme/tiny'], {});
    expect((await verifyModels(['acme/tiny'], {})).rows).toMatchObject([{ status: 'verified', problems: [] }]);
  });
});

describe('the Hub, as users meet it', () => {
  test('serves a public model to someone whose token has expired', async () => {
    process.env.HF_TOKEN = 'expired';
    hub.before = ({ headers }, response) => headers.authorization && response.writeHead(401).end();
    expect(holds(await fetchWeights(), BYTES)).toBe(true);
  });

  test('gets no token under HF_HUB_DISABLE_IMPLICIT_TOKEN', async () => {
    Object.assign(process.env, { HF_TOKEN: 'secret', HF_HUB_DISABLE_IMPLICIT_TOKEN: '1' });
    await fetchWeights();
    expect(hub.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });

  test('may be a mirror that sends every request on to another host, which gets no token', async () => {
    const mirror = await listen(({ url }, response) =>
      response.writeHead(308, { location: hub.origins[0] + url }).end(),
    );
    Object.assign(process.env, { HF_TOKEN: 'secret', HF_ENDPOINT: mirror.origin });
    expect(holds(await fetchWeights(), BYTES)).toBe(true);
    expect(hub.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });

  test('has pull requests as revisions, which are then known offline too', async () => {
    hub.before = ({ url }, response) =>
      url.includes('/refs%2Fpr%2F1/') &&
      response.writeHead(307, { location: url.replace('refs%2Fpr%2F1', COMMIT) }).end();
    const path = await (await resolveCheckpoint('acme/tiny@refs/pr/1', access())).path(WEIGHTS);
    expect(readFileSync(repository('refs/refs/pr/1'), 'utf8')).toBe(COMMIT);
    expect(await (await resolveCheckpoint('acme/tiny@refs/pr/1', access(true))).path(WEIGHTS)).toBe(path);
  });
});

describe('a test that needs a model', () => {
  // The helper asks the Hub as it loads, so it is imported while the mock stands in.
  const isServed = async (status) => {
    const helper = await import('../support/hub.js');
    hub.before = (_, response) => status && response.writeHead(status).end();
    return helper.isServed('acme/tiny');
  };
  test('runs if the model is served', async () => expect(await isServed()).toBe(true));
  test.each([403, 404])('skips on HTTP %d', async (status) => expect(await isServed(status)).toBe(false));
  test('fails on any other error', () => expect(isServed(400)).rejects.toThrow('HTTP 400'));
});
