import { describe, expect, test } from '@jest/globals';
import { parseGate } from '../../src/analysis/checks/gate-syntax.js';
import { JUDGE, judged, score, times } from './rows.js';

const gates = async (rows, gate, options = {}) => (await score(rows, { ...JUDGE, gate, ...options })).gates;

describe('reading a gate', () => {
  test.each([
    ['bertscore>=0.85', { metric: 'bertscore', comparison: '>=', threshold: 0.85, system: undefined }],
    [' max( repetition ) < .5 ', { metric: 'repetition', quantile: 1, comparison: '<', threshold: 0.5 }],
    ['v2.1-b: p05(fm)>-1e1', { system: 'v2.1-b', metric: 'fm', quantile: 0.05, threshold: -10 }],
    ['"llama3:8b":min("rating.a>b (1-5)")>=2', { system: 'llama3:8b', metric: 'rating.a>b (1-5)', quantile: 0 }],
    ['rating."say ""hi"""<=3', { metric: 'rating.say "hi"' }],
  ])('%s', (text, gate) => expect(parseGate(text)).toMatchObject(gate));

  test.each([
    '',
    'length',
    'length=3',
    'length=>3',
    'length>=',
    'length>=0,5',
    '1<length<3',
    'mean(length)>1',
    'p101(length)>1',
    'min(length>1',
    '"length>1',
  ])('refuses "%s"', (text) => expect(() => parseGate(text)).toThrow(/gate/));
});

describe('gates', () => {
  const rows = [...judged('a', [1, 2, 3, 10]), ...judged('b', [5, 5, 5, 5])];

  test('hold for every system, or for the one named', async () => {
    expect(await gates(rows, ['meta.judge>4', 'b:meta.judge>4'])).toMatchObject([
      { gate: 'meta.judge>4', system: 'a', value: 4, passed: false },
      { system: 'b', value: 5, passed: true },
      { gate: 'b:meta.judge>4', system: 'b', passed: true },
    ]);
  });

  test('take percentiles as NumPy does, and list the worst turns first', async () => {
    const [result] = await gates(rows, 'a:p40(meta.judge)>=3');
    expect(result.value).toBeCloseTo(2.2, 12);
    expect(result.worst.map(({ dialog }) => dialog)).toEqual(['q0', 'q1']);
  });

  test('are not tipped by rounding', async () => {
    const results = await gates(judged('a', [0.7, 0.7, 0.7]), ['meta.judge>=0.7', 'meta.judge<0.7']);
    expect(results.map(({ passed }) => passed)).toEqual([true, false]);
  });

  test('find one looping reply among 200 good ones', async () => {
    const replies = [...times(200, (row) => `reply ${row} is a good one`), 'i am sorry '.repeat(20)];
    const result = await score(
      replies.map((response) => ({ response })),
      { metrics: 'length', gate: ['repetition<=0.5', 'max(repetition)<=0.5'] },
    );
    expect(result).toMatchObject({
      passed: false,
      gates: [{ passed: true }, { passed: false, worst: [{ dialog: '201' }] }],
    });
  });

  test.each(['meta.judge>0', 'min(meta.judge)>0'])('%s fails on too few turns, and names the option', async (gate) => {
    const sparse = judged('a', [1, 1, 1, 1, undefined]);
    expect(await gates(sparse, gate)).toMatchObject([
      { passed: false, coverage: 0.8, reason: expect.stringContaining('--min-coverage') },
    ]);
    for (const minCoverage of [0.8, '80%'])
      expect(await gates(sparse, gate, { minCoverage })).toMatchObject([{ passed: true }]);
  });

  test('fail on null, whatever the coverage', async () => {
    const results = await gates([...rows, ...judged('c', [undefined])], 'c:meta.judge<9', { minCoverage: 0 });
    expect(results).toMatchObject([{ value: null, passed: false }]);
  });

  test('hold for every group', async () => {
    const grouped = judged('a', [9, 1, 9, 3], (row) => ({ topic: row % 2 ? 'grief' : 'work' }));
    expect(await gates(grouped, 'meta.judge>=5', { by: 'meta.topic' })).toMatchObject([
      { group: 'grief', value: 2, passed: false },
      { group: 'work', value: 9, passed: true },
    ]);
  });

  test.each([
    [{ gate: 'lenght>1' }, /length/],
    [{ gate: 'distinct_1<=2.5' }, /outside the range/],
    [{ gate: 'c:length>1' }, /no system.*a, b/],
    [{ gate: 'length>1', minCoverage: 'most' }, /min-?coverage/i],
    [{ tolerance: 0.1 }, /needs --baseline/],
  ])('%j is bad usage', async (options, message) => {
    await expect(score(rows, { ...JUDGE, ...options })).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringMatching(message),
    });
  });
});

test('blank responses do not count toward the coverage of a pooled metric', async () => {
  const rows = times(10, (row) => ({ response: row < 3 ? `reply ${row}` : '' }));
  expect(await gates(rows, 'distinct_1>=0.1', { metrics: 'length', set: [] })).toMatchObject([
    { passed: false, coverage: 0.3 },
  ]);
});
