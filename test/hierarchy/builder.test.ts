import { expect, test } from '@jest/globals';
import { CorpusBuilder } from '../../src/hierarchy/builder.js';
import { contextOf, promptOf } from '../../src/hierarchy/levels.js';
import { countUnits, keyOf } from '../../src/hierarchy/units.js';

const source = (name) => ({ path: `${name}.jsonl`, name, format: 'jsonl', digest: '', rows: 0, skipped: 0 });
const agent = (text, rest = {}) => ({ speaker: 'agent', text, ...rest });
const partner = (text) => ({ speaker: 'partner', text });

function build(...files) {
  const builder = new CorpusBuilder();
  files.forEach((rows, at) => {
    const file = source('ab'[at]);
    rows.forEach((row, place) => builder.add({ line: place + 1, ...row }, file, place + 1));
  });
  return builder.finish();
}

test('fills in the system, agent, dialog and turn', () => {
  const { turns } = build([
    { response: 'x' },
    { id: '007', response: 'x' },
    { dialog: 'd', response: 'x' },
    { dialog: 'd', response: 'y' },
  ]);
  expect(turns.map((turn) => Object.values(keyOf(turn, 'turn')).join(' '))).toEqual([
    'a a 1 1',
    'a a 007 1',
    'a a d 1',
    'a a d 2',
  ]);
});

test('consecutive agent messages are one turn, and what follows the last turn is kept', () => {
  const messages = [
    partner('Hi'),
    partner('there'),
    agent('Hello.'),
    agent('Well?', { references: ['Hey'] }),
    partner('Bye'),
  ];
  const { turns } = build([{ messages }]);
  expect(turns.map(({ response, references }) => [response, references])).toEqual([['Hello. Well?', ['Hey']]]);
  expect(promptOf(turns[0])).toBe('Hi there');
  expect(turns[0].dialog.closing).toEqual(['Bye']);
});

test('turns keep the input order, and a dialog orders them by number', () => {
  const { turns } = build(
    [3, 1, 2].map((turn) => ({ dialog: 'd', turn, response: 'x', context: [partner(`p${turn}`)] })),
  );
  expect(turns.map((turn) => contextOf(turn)[0].text)).toEqual(['p3', 'p1', 'p2']);
  expect(turns[0].dialog.turns.map(({ number }) => number)).toEqual([1, 2, 3]);
});

test('a row number never joins a dialog of that name, in its file or another', () => {
  const corpus = build(
    [
      { system: 's', response: 'x' },
      { system: 's', dialog: '1', response: 'x' },
    ],
    [{ system: 's', response: 'x' }],
  );
  expect(countUnits(corpus)).toEqual({ systems: 1, agents: 1, dialogs: 3, turns: 3 });
  expect(corpus.turns.map(({ dialog }) => dialog.name)).toEqual(['a:1', '1', 'b:1']);
});

test.each([
  [
    'a repeated turn',
    { dialog: 'd', turn: 1, response: 'x' },
    /a\.jsonl:2: turn 1 of dialog "d" .* already at a\.jsonl:1/,
  ],
  ['a repeated id', { id: '5', response: 'x' }, /a\.jsonl:2: dialog "5" .* already at a\.jsonl:1/],
  ['a repeated conversation', { dialog: 'd', messages: [agent('x')] }, /already at a\.jsonl:1/],
  ['a dialog with no turn', { messages: [partner('x')] }, /a\.jsonl:1: the agent never speaks/],
])('refuses %s', (_name, row, message) => {
  expect(() => build([row, row])).toThrow(message);
});

test('refuses two ratings of one dialog that disagree', () => {
  const rows = [1, 2].map((value) => ({ dialog: 'd', response: 'x', dialogRatings: { fun: [value] } }));
  expect(() => build(rows)).toThrow(/rated 2 for "fun" here, but 1/);
});
