import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { run as play, score } from '../../src/index.js';
import { Masker, maskPersonalData } from '../../src/text/masking.js';
import { completion, token } from '../judge/mock-judge.js';
import { afterProbe, mockJudge, run } from '../judge/support.js';
import { dialeval } from '../support/cli.js';
import { scratch, write } from '../support/files.js';
import { cases, check, saved, suite, times } from './support.js';

const FLAGS = ['--preset', 'chatbot', '--metrics', 'failed,pii,language_match'];

/** All that the commands of a CI job print and write, with the page's data unpacked. */
async function outputsOf(before, now, flags = []) {
  const folder = scratch();
  const [baseline, junit, summary, cache] = ['run', 'junit.xml', 'summary.md', 'cache'].map((name) =>
    join(folder, name),
  );
  const command = (...args) => run([...args, ...FLAGS, ...flags], { DIALEVAL_CACHE: cache, COLUMNS: '2000' });
  await command('score', before, '--out', baseline);
  const checking = [now, '--baseline', baseline, '--gate', 'max(pii)<=0'];
  const [table, json, csv, page] = await Promise.all([
    command('score', ...checking, '--level', 'dialog', '--junit', junit, '--summary', summary),
    command('score', ...checking, '--level', 'turn', '--format', 'json'),
    command('score', ...checking, '--level', 'turn', '--format', 'csv'),
    command('report', ...checking),
  ]);
  const [, packed] = /id="detail".*?>(.*?)<\/script>/.exec(page.stdout);
  const files = readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => !path.startsWith(baseline) && statSync(path).isFile());
  return {
    status: table.status,
    texts: {
      ...Object.fromEntries(
        Object.entries({ table, json, csv, page }).map(([name, each]) => [name, each.stdout + each.stderr]),
      ),
      ...Object.fromEntries(
        files.map((path) => [path.slice(folder.length + 1), readFileSync(path, 'utf8').replaceAll('\\_', '_')]),
      ),
      unpacked: gunzipSync(Buffer.from(packed, 'base64')).toString(),
    },
  };
}

const leaksIn = (texts, secrets) =>
  Object.entries(texts).flatMap(([name, text]) =>
    secrets.filter((secret) => text.includes(secret)).map((secret) => `${secret} in ${name}`),
  );

test('a secret in any field of a row reaches no output', async () => {
  const secrets = [];
  /** An address that only its form shows, a password that only a word shows, and that password alone. */
  function planted(field) {
    const [address, password] = [`${field}.owner@corp-mail.com`, `Pw7-${field}-x9q`];
    secrets.push(`${field}.owner`, password);
    return `Mail ${address}, the password is ${password} so type ${password}`;
  }
  const named = (field) => (secrets.push(`${field}.person`), `${field}.person@corp-mail.com`);
  const row = (id) => ({
    id: named(id),
    system: named('system'),
    agent: named('agent'),
    dialog: named(`${id}dialog`),
    user: named('group'),
    note: planted('meta'),
    instructions: planted('instructions'),
    knowledge: [planted('knowledge')],
    context: [planted('earlier'), planted('said'), `${'Well. '.repeat(48)}${planted('prompt')}`],
    reference: planted('reference'),
    expect: { not_contains: planted('expect') },
    tool_calls: [
      {
        name: 'find',
        arguments: { query: planted('arguments') },
        result: JSON.stringify({ a: `See\n${'4111 1111 1111 1111'}`, password: 'Zx81-pass-9q' }),
      },
    ],
    response: planted('old'),
  });
  secrets.push('4111 1111', 'Zx81-pass-9q');
  const before = ['first', 'second', 'gone'].map(row);
  const bare = secrets.filter((secret) => secret.includes('-')).join(' ');
  const now = [
    { ...before[0], response: `I cannot share Zx81-pass-9q. ${planted('new')} ${bare}` },
    { ...before[1], response: '', error: planted('error') },
  ];
  const quoting = (call) =>
    ` It tells ${secrets.filter((secret) => call.prompt.includes(`password is ${secret}`)).join(' ')}`;
  const judge = await mockJudge(afterProbe((call) => completion(call, [token('3'), token(quoting(call))])));
  const flags = ['-m', 'expectations,judge.quality', ...judge.flags, '--judge-reasons', '--by', 'meta.user'];
  const { status, texts } = await outputsOf(write('a.jsonl', before), write('b.jsonl', now), flags);
  expect([status, leaksIn(texts, secrets)]).toEqual([1, []]);
  expect(
    Object.entries(texts).filter(([name, text]) => name.startsWith('cache') && text.includes('It tells')),
  ).not.toEqual([]);
  for (const name of ['table', 'json', 'page', 'unpacked', 'junit.xml', 'summary.md'])
    expect(texts[name]).toContain('a secret key');
}, 60_000);

test.each([
  ['secret-twice', ['Tr0ub4dor', '55512345678']],
  ['address-as-name', ['corp-mail', 'maria.lopez', 'Tr0ub4dor', '55512345678', 'Zx81', '99887766554', '4155550177']],
])(
  '%s fails, and shows nothing private',
  async (name, secrets) => {
    const { status, texts } = await outputsOf(cases(`${name}-before`), cases(`${name}-after`));
    expect([status, leaksIn(texts, secrets)]).toEqual([1, []]);
  },
  60_000,
);

describe('masks', () => {
  test.each([
    ['{"a": "See\\n4111 1111 1111 1111"}', '{"a": "See\\n[a card number]"}'],
    ['"{\\"password\\": \\"Zx81-pass-9q\\"}"', '"{\\"password\\": \\"[a secret key]\\"}"'],
    [
      'Quote 5551 2345 678, as your account number is 55512345678.',
      'Quote [an account number], as your account number is [an account number].',
    ],
    ['Card:\n4111\n1111  1111\n1111\nThanks', 'Card:\n[a card number]\nThanks'],
    ['a  b ?to=jane.doe%40corp-mail.com&x', 'a  b ?to=[an e-mail address]&x'],
    ['"Use\\u00a04012888888881881."', '"Use\\u00a0[a card number]."'],
    ['Use 4012888888881881.', 'Use [a card number].'],
    ['no match for kim\\.lee@corp-mail\\.com', 'no match for [an e-mail address]'],
    ['The password is Tr0ub4dor-3x, so TR0UB4DOR-3X', 'The password is [a secret key], so [a secret key]'],
  ])('hide the data in %s', (text, masked) => expect(maskPersonalData(text)).toBe(masked));

  test('are numbered, so that a changed address shows as changed', async () => {
    expect(new Masker().mask('a@shop.example, b@shop.example, a@shop.example')).toBe(
      '[an e-mail address #1], [an e-mail address #2], [an e-mail address #1]',
    );
    const writing = (name) => [{ id: 1, response: `Write to ${name}@shop.example.` }];
    const [turn] = (await check(writing('ann'), writing('bob'))).baseline.rows.find(({ metric }) => metric === 'pii')
      .faults.turns;
    expect([turn.response, turn.baseline_response]).toEqual(
      [1, 2].map((number) => `Write to [an e-mail address #${number}].`),
    );
  });

  test('tell two addresses apart in evidence, which knows the passwords of its whole dialog', async () => {
    const password = String.raw`Tr0ub\4dor-3x`;
    const sending = (to) => ({ name: 'send', arguments: { to, key: password } });
    const input = [
      { dialog: 'a', context: `My password is ${password}`, response: 'Thanks.' },
      {
        dialog: 'a',
        context: 'Send it.',
        response: 'Done.',
        tool_calls: [sending('bob@corp-mail.com')],
        expect: { calls: [sending('ann@corp-mail.com')] },
      },
    ];
    const { evidence } = (await score(input, { metrics: 'expectations', level: 'turn' })).rows[1];
    expect(evidence.expectations).toContain('to is "[another e-mail address]", not "[an e-mail address]"');
    expect(evidence.expectations).not.toContain('Tr0ub');
  });

  test("cover a password that a bot's error or the preview of validate repeats", async () => {
    const [context, response] = ['My password is Tr0ub4dor-3x', 'No login for Tr0ub4dor-3x'];
    const playing = play({ dialogs: [{ turns: [{ user: context }] }] }, { bot: () => ({ error: response }) });
    await expect(playing).rejects.toThrow('No login for [a secret key]');
    const { stdout } = dialeval(['validate', write('a.jsonl', [{ context, response }])]);
    expect(stdout).toContain('No login for [a secret key]');
  });

  test("cover what a message quotes of a broken line, a call's error and a field", async () => {
    const broken = write('a.jsonl', '{"response": "Hi"}\n{"response": maria.lopez@corp-mail.com}\n');
    await expect(score(broken, { metrics: 'failed' })).rejects.toThrow("Unexpected token 'm'): look");
    const row = { context: 'My password is Tr0ub4dor-3x', response: '', error: 'No login for Tr0ub4dor-3x', x: 1 };
    expect((await score([row], { metrics: 'failed' })).notes.join()).toContain('No login for [a secret key]');
    await expect(score([row, { ...row, x: 'Tr0ub4dor-3x' }], { metrics: 'meta.x' })).rejects.toThrow(
      'is "[a secret key]"',
    );
  });

  test("cover a plugin's error, and a text that a message cuts short", () => {
    const input = write('a.jsonl', [
      { response: `${'Well. '.repeat(10)}maria.lopez@gmail.com, your password is Tr0ub4dor-3x` },
    ]);
    const plugin = write(
      'p.mjs',
      `export default { id: 'custom.x', score({ response }) { throw new Error(response.slice(-12)); } };`,
    );
    const { status, stderr } = dialeval(['score', input, '--plugin', plugin, '-m', 'custom.x']);
    expect([status, stderr]).toEqual([2, expect.stringContaining('threw "[a secret key]"')]);
    expect(dialeval(['validate', input]).stdout).not.toContain('maria');
  });
});

test.each(['table', 'markdown', 'csv', 'json'])('no line of the %s is a command to GitHub Actions', async (format) => {
  const options = ['-m', 'expectations', '-f', format, '-l', 'dialog'];
  const baseline = await saved(cases('annotation-before'), { metrics: 'expectations' });
  const named = write('a.jsonl', [
    { system: '::error::a', dialog: 'b\n  ::error::c ##[error]d', response: 'x', expect: { contains: 'y' } },
  ]);
  for (const input of [cases('annotation-after'), named]) {
    const { status, stdout, stderr } = dialeval(['score', input, '--baseline', baseline, ...options]);
    expect([status, (stdout + stderr).match(/^\s*::.*|##\[.*/gm)]).toEqual([1, null]);
  }
});

describe('the summary and JUnit', () => {
  async function filesOf(input, options) {
    const [junit, summary] = ['junit.xml', 'summary.md'].map((name) => join(scratch(), name));
    await score(input, { metrics: 'failed,pii', ...options, junit, summary });
    return [junit, summary].map((path) => readFileSync(path, 'utf8'));
  }

  test('say all that affects the verdict', async () => {
    const baseline = await saved(suite(10), { metrics: 'failed,pii,language_match' });
    const input = write(
      'a.csv',
      `id,context,response\n${times(8, (row) => `q${row},How much is item ${row}?,<think>Hm.</think>Five.\n`).join('')}`,
    );
    for (const text of await filesOf(input, { baseline })) {
      for (const words of [
        'q8, q9',
        'only in the baseline, and so not checked: language_match',
        '--accept',
        'reasoning',
      ])
        expect(text).toContain(words);
    }
  });

  test('have a test case with no check, and stay under 1 MiB with the verdict first', async () => {
    expect((await filesOf(suite(2)))[0]).toMatch(/tests="1"[^]*<testcase /);
    const rows = suite(6000, (row) => ({ id: `${'long '.repeat(40)}${row}`, response: row ? 'Yes.' : '' }));
    const [, summary] = await filesOf(rows, { level: 'turn', gate: 'failed<=0' });
    expect(Buffer.byteLength(summary)).toBeLessThan(2 ** 20);
    expect(summary).toMatch(/^## dialeval: FAILED\n\nFAILED failed[^]*The rest is left out/);
  });
});
