import { expect, test } from '@jest/globals';
import { Pairer } from '../../src/analysis/significance/pairing.js';
import { UNOBSERVED } from '../../src/observer.js';
import { readCorpus } from '../../src/readers/read.js';

/** Each case is two systems' rows. A row's response names it. */
async function pair(a, b, pairBy = 'auto') {
  const [first, second] = await Promise.all([a, b].map(async (rows) => (await readCorpus(rows, {}, UNOBSERVED)).turns));
  const pairing = new Pairer(pairBy).pair(first, second);
  return { ...pairing, pairs: pairing.a.map((turn, place) => turn.response + pairing.b[place].response).join(' ') };
}
const rows = (names, ...fields) => [...names].map((response, place) => ({ response, ...fields[place] }));

test('ids pair in any order, whether written as numbers or as text', async () => {
  const result = await pair(rows('abc', { id: 1 }, { id: 2 }, { id: 3 }), rows('BA', { id: '2' }, { id: '1' }));
  expect(result).toMatchObject({ by: 'id', pairs: 'aA bB' });
});

test('dialog and turn pair where ids are private to each file, and keep a dialog together', async () => {
  const a = rows('ab', { id: 'x', dialog: 'd', turn: 1 }, { id: 'y', dialog: 'd', turn: 2 });
  const b = rows('BA', { id: 'v', dialog: 'd', turn: 2 }, { id: 'w', dialog: 'd', turn: 1 });
  expect(await pair(a, b)).toMatchObject({ by: 'dialog', pairs: 'aA bB', dialogs: 1 });
});

test('agents that answer the same ids pair with their namesakes', async () => {
  const a = rows('ab', { id: 1, agent: 'x' }, { id: 1, agent: 'y' });
  const b = rows('BA', { id: 1, agent: 'y' }, { id: 1, agent: 'x' });
  expect((await pair(a, b)).pairs).toBe('aA bB');
});

test('one id that joins differing references sets all ids aside', async () => {
  const a = rows('abc', { id: 1, reference: 'r' }, { id: 2, reference: 's' }, { id: 3, reference: 't' });
  const b = rows('ACB', { id: 1, reference: 'r' }, { id: 2, reference: 't' }, { id: 3, reference: 's' });
  expect(await pair(a, b)).toMatchObject({ by: 'content', pairs: 'aA bB cC', clash: true });
});

test('context and reference pair only where they are unique', async () => {
  const same = { context: 'hi', reference: 'r' };
  const a = rows('abcd', same, same, { context: 'yo', reference: 'r' }, { context: ['so', 'yo'], reference: 'r' });
  expect((await pair(a, a.toReversed())).pairs).toBe('cc dd');
});

test.each([
  ['auto', 'AB', ''],
  ['order', 'AB', 'aA bB'],
  ['order', 'ABC', ''],
])('under %s, rows with nothing to go by pair with %s as "%s"', async (pairBy, other, pairs) => {
  expect((await pair(rows('ab'), rows(other), pairBy)).pairs).toBe(pairs);
});

test('order does not overrule ids', async () => {
  expect((await pair(rows('ab', { id: 1 }, { id: 2 }), rows('BA', { id: 2 }, { id: 1 }), 'order')).pairs).toBe('aA bB');
});
