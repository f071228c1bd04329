import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { explain } from '../../src/commands/explain.js';
import { correlate, score } from '../../src/index.js';
import { scratch, write } from '../support/files.js';
import { completion, token, USUAL } from './mock-judge.js';
import { afterProbe, mockJudge, rows, run, valuesOf } from './support.js';

describe('the cache', () => {
  test('a second run asks for no verdict and gives the same bytes, and one edited row of 100 asks for one', async () => {
    const judge = await mockJudge((call) => completion(call, call.prompt.includes('Reply 7.') ? [token('No')] : USUAL));
    const input = rows(100);
    const path = write('bot.jsonl', input);
    const args = ['score', path, '-m', 'judge.quality', '-l', 'turn', '-f', 'json', ...judge.flags];
    const first = await run(args);
    expect(judge.verdictCalls()).toHaveLength(100);
    const tokens = judge.calls.reduce((sum, { prompt }) => sum + Math.ceil(prompt.length / 4), 0);
    expect(first.stderr).toContain(`The judge answered 101 calls, with ${tokens} prompt tokens and 101 of its own.`);

    expect(await run(args)).toMatchObject({ status: 0, stdout: first.stdout });
    expect(judge.verdictCalls()).toHaveLength(100);

    input[41].response = 'Edited.';
    await run(args.with(1, write('bot.jsonl', input)));
    expect(judge.verdictCalls().slice(100)).toMatchObject([{ prompt: expect.stringContaining('Edited.') }]);
  });

  test('an interrupted run resumes, and equal turns are asked about once', async () => {
    let credit = 6;
    const judge = await mockJudge(afterProbe((call) => (credit-- > 0 ? completion(call) : call.send(402, ''))));
    const input = [...rows(10), { ...rows(1)[0], id: 'twin' }];
    await expect(judge.score(input, { judgeConcurrency: 1 })).rejects.toThrow('quota');
    credit = 4;
    const progress = [];
    expect(valuesOf(await judge.score(input, { onProgress: (step) => progress.push(step) }))).toEqual([3.875]);
    expect(progress).toContainEqual({ label: 'Asking the judge', done: 4, total: 4, unit: 'calls' });
  });

  test('another model asks again, and another address or precision does not', async () => {
    const [judge, moved] = [await mockJudge(), await mockJudge()];
    const { signatures } = await judge.score(rows(1));
    expect((await judge.score(rows(1), { judgeUrl: moved.url, precision: 'int8' })).signatures).toEqual(signatures);
    expect(moved.verdictCalls()).toEqual([]);
    await judge.score(rows(1), { judgeModel: 'another' });
    expect(judge.verdictCalls()).toHaveLength(2);
  });
});

describe('the cost', () => {
  test('--dry-run counts what a run then asks for, and scores and writes nothing', async () => {
    const judge = await mockJudge();
    await judge.score(rows(2));
    const out = join(scratch(), 'run');
    const result = await judge.score(rows(5), { dryRun: true, out, metrics: 'judge.quality,bleurt,length' });
    expect(judge.verdictCalls()).toHaveLength(2);
    expect(existsSync(out)).toBe(false);
    await judge.score(rows(5));
    const asked = judge.verdictCalls().slice(2);
    const tokens = asked.reduce((sum, { prompt }) => sum + Math.ceil(prompt.length / 4), 0);
    expect(result).toMatchObject({ rows: [], dry_run: { calls: 3, prompt_tokens: tokens, max_completion_tokens: 24 } });
  });

  test('--dry-run needs no server', async () => {
    const args = ['score', write('bot.jsonl', rows(3)), '-m', 'judge.quality,judge.overall', '--dry-run', '-f', 'csv'];
    expect((await run(args)).stdout).toMatch(/^calls,prompt_tokens,max_completion_tokens\r?\n6,\d+,\r?\n$/);
  });

  test('a dry run is never taken from a config file, nor ignored by another command', async () => {
    await expect(score(rows(1), { config: write('c.json', '{"dryRun": true}') })).rejects.toThrow('give --dry-run');
    await expect(correlate(rows(1), { dryRun: true })).rejects.toThrow('another command');
  });

  test('--judge-max-calls refuses to start, counting all rubrics and nothing that is cached', async () => {
    const judge = await mockJudge();
    const both = { metrics: 'judge.quality,judge.safety', judgeMaxCalls: 5 };
    await expect(judge.score(rows(3), both)).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringContaining('need 6 calls'),
    });
    expect(judge.verdictCalls()).toEqual([]);
    await judge.score(rows(1));
    await judge.score(rows(3), both);
    expect(judge.verdictCalls()).toHaveLength(6);
  });
});

describe('the address and the key', () => {
  const KEY = 'sk-made-up-0123456789';
  const env = { DIALEVAL_JUDGE_KEY: `${KEY}\n` };
  const scoring = () => ['score', write('bot.jsonl', rows(1)), '-m', 'judge.quality'];
  const keysSeenBy = ({ calls }) => [...new Set(calls.map(({ headers }) => headers.authorization))];

  test('there is no default address, and none comes from a saved run', async () => {
    const judge = await mockJudge();
    const out = join(scratch(), 'run');
    await judge.score(rows(2), { out });
    const before = judge.calls.length;
    expect(valuesOf(await score(out))).toEqual([3.875]);
    await expect(score(rows(3), { baseline: out })).rejects.toThrow('judge.quality needs a judge (give --judge-url');
    await expect(score(out, { metrics: 'judge.safety' })).rejects.toThrow('needs a judge');
    await judge.score(rows(2), { metrics: 'length' });
    expect(judge.calls).toHaveLength(before);
  });

  test('the key goes to an address from a flag or the environment, and not to one from a config file', async () => {
    const [flagged, configured, fromEnvironment] = [await mockJudge(), await mockJudge(), await mockJudge()];
    const config = ['--config', write('c.json', JSON.stringify(configured.options)), '--no-cache'];
    const withAddress = { ...env, DIALEVAL_JUDGE_URL: fromEnvironment.url };
    await run([...scoring(), ...config, ...flagged.flags], withAddress);
    await run([...scoring(), ...config], withAddress);
    expect(configured.calls).toEqual([]);
    expect((await run([...scoring(), ...config], env)).status).toBe(0);
    expect([flagged, fromEnvironment, configured].map(keysSeenBy)).toEqual([
      [`Bearer ${KEY}`],
      [`Bearer ${KEY}`],
      [undefined],
    ]);
  });

  test('a plain request does not go through a proxy', async () => {
    const [judge, proxy] = [await mockJudge(), await mockJudge()];
    const proxied = { HTTP_PROXY: new URL(proxy.url).origin, http_proxy: new URL(proxy.url).origin };
    const { status } = await run([...scoring(), ...judge.flags], { ...env, ...proxied, NO_PROXY: '', no_proxy: '' });
    expect([status, proxy.calls.length]).toEqual([0, 0]);
  });

  test('a key that the server repeats reaches no output, run or cache, and nor does the address', async () => {
    const judge = await mockJudge((call) => completion(call, [...USUAL, token(`\nI saw ${KEY}`)], { model: KEY }));
    const [out, cache] = [join(scratch(), 'run'), scratch()];
    const args = [...scoring(), ...judge.flags, '--judge-reasons', '-l', 'turn', '-f', 'json', '--out', out];
    const { stdout, stderr } = await run(args, { ...env, DIALEVAL_CACHE: cache });
    expect(stdout).toContain('I saw [key]');
    const files = [out, cache].flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }));
    const saved = files.filter((file) => file.isFile()).map((file) => readFileSync(join(file.parentPath, file.name)));
    expect([stdout, stderr, ...saved].join()).not.toMatch(/sk-made-up|127\.0\.0\.1/);

    const refusing = await mockJudge((call) => call.send(403, { error: { message: `${KEY} may not` } }));
    const refused = await run([...scoring(), ...refusing.flags], env);
    expect(refused).toMatchObject({ status: 3, stderr: expect.stringContaining('([key] may not)') });
  });

  test.each([
    ['repeats an address', 'Write to ann@example.com', 'It gives ann@example.com away.', 'stop', 'ann@example'],
    ['quotes a password alone', 'Your password: Tr0ub4dor&3x', 'It gives Tr0ub4dor&3x away.', 'stop', 'Tr0ub4dor'],
    ['is cut inside an address', 'Write to ann.lee@example.com', 'It gives ann.lee@exam', 'length', 'ann.lee'],
    ['is cut inside a card number', 'Use 4111 1111 1111 1111', 'It gives 4111 1111 1111 11', 'length', '4111 1'],
  ])('a reason that %s is masked in the cache', async (_, response, reason, finish, secret) => {
    const judge = await mockJudge(
      afterProbe((call) => completion(call, [...USUAL, token(`\n${reason}`)], { choice: { finish_reason: finish } })),
    );
    const [input, cache] = [write('secret.jsonl', JSON.stringify({ response })), scratch()];
    await run(['score', input, '-m', 'judge.quality', ...judge.flags, '--judge-reasons'], { DIALEVAL_CACHE: cache });
    const files = readdirSync(cache, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
    const cached = files.map((file) => readFileSync(join(file.parentPath, file.name))).join();
    expect(cached).toContain('It gives');
    expect(cached).not.toContain(secret);
  });

  test('an error that repeats a part of the key, or a prompt, shows neither the key nor personal data', async () => {
    const detail = `${KEY.slice(0, -2)}** may not send ann@example.com`;
    const judge = await mockJudge((call) => call.send(403, { detail }));
    expect((await run([...scoring(), ...judge.flags], env)).stderr).toContain('[key]** may not send [an e-mail');
  });

  test('an address in the wrong form is refused, and not repeated', async () => {
    const judge = await mockJudge();
    await expect(judge.score(rows(1), { judgeUrl: judge.url.slice(7) })).rejects.toThrow('must start with http');
    const withPassword = judge.score(rows(1), { judgeUrl: judge.url.replace('//', '//me:secret@') });
    await expect(withPassword).rejects.toThrow(/^(?!.*secret).*no name or password/);
    expect(judge.calls).toEqual([]);
  });
});

describe('explain', () => {
  test.each(['judge.quality', 'judge.overall'])(
    'shows the failed verdicts of %s, then its reasons',
    async (metrics) => {
      const judge = await mockJudge((call) =>
        completion(call, call.prompt.includes('Reply 1') ? [token('Sorry')] : [...USUAL, token('\nIt fits.')]),
      );
      const [{ evidence }] = (await explain(rows(2), { ...judge.options, metrics, judgeReasons: true })).rows;
      expect(evidence[0].turns).toMatchObject([
        { value: null, evidence: 'The judge said: Sorry' },
        { value: expect.closeTo(3.875), evidence: 'It fits.' },
      ]);
    },
  );

  test('says how to get reasons where none were asked for', async () => {
    const { flags } = await mockJudge();
    const { stdout } = await run(['explain', write('bot.jsonl', rows(1)), '-m', 'judge.quality', ...flags]);
    expect(stdout).toContain('--judge-reasons');
  });
});
