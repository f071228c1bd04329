import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { COMMANDS, HEADINGS } from '../../src/cli/commands.js';
import * as library from '../../src/index.js';
import { PAPERS } from '../../src/metrics/papers.js';
import { METRICS } from '../../src/metrics/registry.js';
import { VERSION } from '../../src/package.js';
import { BIN, dialeval, dialevalJson } from '../support/cli.js';
import { ROOT, scratch, write } from '../support/files.js';
import { EXAMPLE } from '../support/scores.js';

test('a bad row is exit 2 with file and line, and nothing is printed or saved', () => {
  const out = join(scratch(), 'run');
  const { status, stdout, stderr } = dialeval([
    'score',
    write('a.jsonl', [{ response: 'ok' }, { response: null }]),
    '-m',
    'length',
    '--out',
    out,
  ]);
  expect([status, stdout, existsSync(out)]).toEqual([2, '', false]);
  expect(stderr).toMatch(/a\.jsonl:2: /);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test.each([[[]], [['scroe']], [['score', EXAMPLE, '--level', 'word']]])('bad usage is exit 2: %j', (args) => {
  expect(dialeval(args).status).toBe(2);
});

test('a closed pipe changes neither the exit code nor the saved run', () => {
  const out = join(scratch(), 'run');
  const input = write('a.jsonl', Array(5000).fill({ response: 'one two' }));
  const args = [
    process.execPath,
    BIN,
    'score',
    input,
    '-m',
    'length',
    '-l',
    'turn',
    '-f',
    'json',
    '--gate',
    'length>5',
    '--out',
    out,
  ];
  const { status, stderr } = spawnSync('bash', ['-o', 'pipefail', '-c', '"$@" | head -c 1', 'bash', ...args], {
    encoding: 'utf8',
  });
  expect([status, stderr]).toEqual([1, '']);
  expect(dialevalJson(['score', out]).rows[0].turns).toBe(5000);
});

describe('notes', () => {
  const run = (input, ...flags) => {
    const args = [process.execPath, BIN, 'score', input, '--preset', 'lexical', ...flags];
    const { status, stdout } = spawnSync('bash', ['-c', '"$@" 2>&1', 'bash', ...args], { encoding: 'utf8' });
    return { status, lines: stdout.trimEnd().split('\n') };
  };

  test.each([
    ['passes', 'length>1', 0],
    ['fails', 'length>99', 1],
  ])('follow the result, shortest first, when a gate %s', async (_name, gate, code) => {
    const { notes } = await library.score(EXAMPLE, { preset: 'lexical' });
    const { status, lines } = run(EXAMPLE, '--gate', gate);
    expect([status, notes.length, lines[0]]).toEqual([code, 3, expect.stringMatching(/^system/)]);
    expect(lines.slice(-3)).toEqual(notes.sort((a, b) => a.length - b.length).map((note) => `note: ${note}`));
  });

  const failing = write('a.jsonl', [{ prediction: 'ok' }, { prediction: null }]);

  test('come before an error, which is all that --quiet leaves', () => {
    const { status, lines } = run(failing);
    expect([status, lines]).toEqual([2, [expect.stringMatching(/^note: /), expect.stringMatching(/^error: /)]]);
    expect(run(failing, '--quiet').lines).toEqual(lines.slice(1));
  });

  test('stay in the JSON under --quiet, which a config file may set', () => {
    const config = write('c.json', '{"quiet": true, "preset": "lexical", "format": "json"}');
    const { stdout, stderr } = dialeval(['score', EXAMPLE, '--config', config]);
    expect([stderr, JSON.parse(stdout).notes.length]).toEqual(['', 3]);
  });

  test('are not held back through a long run', () => {
    const plugin = write(
      'slow.mjs',
      `const now = performance.now.bind(performance);
      let skipped = 0;
      performance.now = () => now() + skipped;
      export default { id: 'custom.slow', score: () => (skipped += 60_000) };`,
    );
    const input = write('a.jsonl', [{ prediction: 'one' }, { prediction: 'two' }]);
    expect(run(input, '--plugin', plugin).lines[0]).toMatch(/^note: /);
  });
});

test('the help puts every command under a heading', () => {
  expect(Object.values(HEADINGS).flat().sort()).toEqual(Object.keys(COMMANDS).sort());
  expect(dialeval(['--help']).stdout).toMatch(/^Set up:\n {2}examples/m);
});

test('metrics lists ranges, directions and presets', () => {
  expect(dialevalJson(['metrics']).metrics).toContainEqual(
    expect.objectContaining({
      id: 'repetition',
      range: [0, 1],
      direction: 'lower',
      presets: ['default', 'chatbot', 'permissive', 'lexical'],
    }),
  );
});

test('metrics gives the papers to cite, each once', () => {
  const ids = ['bertscore', 'bertscore_p', 'judge.empathy', 'length'];
  const { metrics } = dialevalJson(['metrics', ...ids]);
  expect(metrics.map(({ papers }) => papers.map(({ year }) => year))).toEqual([[2020], [2020], [2023], []]);
  expect(dialeval(['metrics', ...ids], { env: { COLUMNS: '200' } }).stdout).toMatch(
    /^bertscore, bertscore_p +Zhang, .* \(2020\)\. BERTScore: .* ICLR\.\njudge\.empathy +Liu/m,
  );
});

test('papers name only metrics that exist, and CITATION.cff names this version', () => {
  const known = ['judge.', ...METRICS.map(({ id }) => id)];
  expect(PAPERS.flatMap(({ metrics }) => metrics).filter((id) => !known.includes(id))).toEqual([]);
  expect(readFileSync(join(ROOT, 'CITATION.cff'), 'utf8')).toContain(`\nversion: ${VERSION}\n`);
});

test('examples can be copied twice, but never over a file that was changed', () => {
  const cwd = scratch();
  expect([1, 2].map(() => dialeval(['examples'], { cwd }).status)).toEqual([0, 0]);
  const changed = write('examples/questions.mjs', 'mine', cwd);
  expect(dialeval(['examples'], { cwd })).toMatchObject({ status: 2, stderr: expect.stringMatching(/questions/) });
  expect(readFileSync(changed, 'utf8')).toBe('mine');
  expect(dialeval(['examples', changed]).status).toBe(2);
});

describe('a config file', () => {
  const config = write(
    'dialeval.json',
    `\ufeff${JSON.stringify({ metrics: ['distinct_1'], level: 'agent', set: { 'distinct.tokens': 50 }, gate: ['length>1'], pool: true })}`,
  );

  test('gives options; a flag replaces one, and a repeatable flag adds to it', () => {
    const { level, signatures, gates } = dialevalJson([
      'score',
      EXAMPLE,
      '--config',
      config,
      '--level',
      'system',
      '--gate',
      'length>2',
    ]);
    expect([level, signatures.distinct_1]).toEqual(['system', expect.stringContaining('tokens:50')]);
    expect([...new Set(gates.map(({ gate }) => gate))]).toEqual(['length>1', 'length>2']);
  });

  test('with a key twice is refused, and two files both count', () => {
    const twice = write('twice.json', '{"gate": "length>99",\n"set": {"gate": "{"},\n"g\\u0061te": "length>1"}');
    expect(dialeval(['score', EXAMPLE, '--config', twice])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/twice\.json:3: "gate" is given twice/),
    });
    const strict = write('strict.json', '{"gate": "length>99"}');
    expect(dialeval(['score', EXAMPLE, '--config', strict, '--config', config]).status).toBe(1);
  });

  test('may be a pipe, which can be read only once', () => {
    const script = `"$@" --config <(echo '{"metrics": "length", "gate": "length>99", "format": "json"}')`;
    const { status, stdout } = spawnSync('bash', ['-c', script, 'bash', process.execPath, BIN, 'score', EXAMPLE]);
    expect([status, JSON.parse(stdout).gates[0].gate]).toEqual([1, 'length>99']);
  });

  test('with a misspelt option is refused', () => {
    const { status, stderr } = dialeval(['score', EXAMPLE, '--config', write('c.json', '{"gates": ["length>1"]}')]);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/c\.json: .*did you mean "gate"/)]);
  });

  test('has a schema that is in step with the flags', () => {
    const generated = execFileSync(process.execPath, [join(ROOT, 'schemas/generate.js')], { encoding: 'utf8' });
    expect(readFileSync(join(ROOT, 'schemas/config.schema.json'), 'utf8')).toBe(generated);
  });
});

describe('the library', () => {
  test('exports what it promises, and little else', () => {
    expect(Object.keys(library).sort()).toEqual([
      'EnvironmentError',
      'InputError',
      'baselines',
      'compare',
      'correlate',
      'profile',
      'rate',
      'ratings',
      'report',
      'run',
      'score',
      'validate',
    ]);
  });

  test('refuses an unknown option or value', async () => {
    await expect(library.score(EXAMPLE, { metric: 'length' })).rejects.toThrow(/did you mean "metrics"/);
    await expect(library.score(EXAMPLE, { level: 'word' })).rejects.toBeInstanceOf(library.InputError);
  });
});
