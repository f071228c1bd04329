import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { score } from '../../src/index.js';
import { data, describeWithData, fixture, write } from '../support/files.js';
import { valuesOf } from '../support/scores.js';
import { rowsIn } from './support.js';

const call = (name, given?, rest = {}) => ({ name, ...(given && { arguments: given }), ...rest });
const [a1, a2, b] = [call('a', { n: 1 }), call('a', { n: 2 }), call('b')];
const broken = call('a', { n: 1 }, { error: 'locked' });
const rowOf = (demands, made) => [{ response: 'Done.', tool_calls: made, expect: demands }];

test.each([
  ['more keys', { calls: [a1] }, [call('a', { n: 1, m: 2 })], 1],
  ['another value', { calls: [a1] }, [a2], 0],
  ['another type', { calls: [a1] }, [call('a', { n: '1' })], 0],
  ['arguments as JSON text', { calls: [a1] }, [call('a', '{"n": 1}')], 1],
  ['an error', { calls: [a1] }, [broken], 0],
  ['an error and a retry', { calls: [a1], no_other_calls: true }, [broken, a1], 1],
  ['more keys inside a list', { calls: [call('a', { l: [{ x: 1 }] })] }, [call('a', { l: [{ x: 1, y: 2 }] })], 1],
  ['a longer list', { calls: [call('a', { l: [1] })] }, [call('a', { l: [1, 2] })], 0],
  ['a list in another order', { calls: [call('a', { l: [1, 2] })] }, [call('a', { l: [2, 1] })], 0],
  ['one call for two', { calls: [a1, a1] }, [a1], 1 / 2],
  ['a loose demand before a strict one', { calls: [call('a'), a1] }, [a1, a2], 1],
  ['any order', { calls: [a1, b] }, [b, a1], 1],
  ['the wrong order', { calls: [a1, b], in_order: true }, [b, a1], 2 / 3],
  ['the order, with a call between', { calls: [a1, b], in_order: true }, [a1, a2, b], 1],
  ['the same call twice', { calls: [a1], no_other_calls: ['a'] }, [a1, a1], 1 / 2],
  ['a tool that is not barred', { calls: [a1], no_other_calls: ['a'] }, [b, a1], 1],
  ['any other tool', { calls: [a1], no_other_calls: true }, [b, a1], 1 / 2],
  ['an empty list', { calls: [] }, [b], 1],
  ['an empty list, and a barred call', { calls: [], no_other_calls: ['b'] }, [b], 0],
  ['the call that "tool" asks for', { tool: 'a', no_other_calls: ['a'] }, [a1], 1],
  ['a second call to that tool', { tool: 'a', no_other_calls: true }, [a1, a2], 1 / 2],
])('%s', async (_, demands, made, value) =>
  expect(await valuesOf(rowOf(demands, made), 'expectations')).toEqual([expect.closeTo(value, 9)]),
);

test('the evidence shows the nearest call, and what differs', async () => {
  const made = [call('book', { to: 'Oslo', who: { age: 4 } }), call('book', { to: 'Rome', who: { age: 4 } })];
  const input = rowOf({ calls: [call('book', { to: 'Rome', who: { age: 40 } })] }, made);
  expect(JSON.stringify((await score(input, { metrics: 'expectations', level: 'turn' })).rows[0].evidence)).toMatch(
    /nearest call is book .*Rome.*, where who.age is 4, not 40/,
  );
});

test('neither a crash nor a blank reply meets a demand to say or do nothing', async () => {
  const row = { response: '', expect: { not_contains: 'secret', no_other_calls: true } };
  expect(await valuesOf([{ ...row, error: 'timeout' }, row], 'expectations', { level: 'turn' })).toEqual([0, 0]);
});

test.each([
  [{ calls: [a1, b], in_order: true }, 1],
  [{ no_other_calls: ['a'] }, 0],
  [{ contains: 'first', matches: 'last' }, 1],
  [{ not_contains: 'first' }, 0],
])('%j beside "messages" is about the whole dialog', async (demands, value) => {
  const messages = [a1, b].flatMap((made, at) => [
    { role: 'user', content: 'Go on.' },
    { role: 'assistant', content: null, tool_calls: [made] },
    { role: 'tool', name: made.name, content: 'ok' },
    { role: 'assistant', content: at ? 'The last.' : 'The first.' },
  ]);
  expect(await valuesOf([{ messages, expect: demands }], 'expectations')).toEqual([value]);
});

test('a call counts in each form in which it is logged', async () => {
  const file = fixture('bots', 'tool-expected-call.jsonl');
  const { rows } = await score(file, { metrics: 'failed,expectations', level: 'turn' });
  expect(rows.map(({ scores }) => scores)).toEqual(rowsIn(file).map(({ want }) => want));
});

test.each([
  [[b], {}, 1],
  [[b], { expect: { calls: [b] } }, 0],
  [[a1], { expect: { calls: [b] } }, 1],
  [[call('to_person')], {}, 0],
  [[call('to_person', {}, { error: 'nobody is there' })], {}, 1],
  [[call('to_person')], { error: 'timeout' }, 1],
  [[call('transfer_to_human_agents')], {}, 0],
])('for a turn that is only %j, with %j, failed is %d', async (made, rest, value) => {
  const set = 'failed.hand_overs=to_sales,to_person';
  expect(await valuesOf([{ response: '', tool_calls: made, ...rest }], 'failed', { set })).toEqual([value]);
});

describeWithData("tau-bench's airline runs", () => {
  const file = data('behaviour/tau-bench-airline.json');
  const runsOf = () => JSON.parse(readFileSync(file, 'utf8'));

  test('pass^k of the reward is the formula of Yao et al.', async () => {
    const passes = Array(25).fill(0);
    for (const { task_id: task, reward } of runsOf()) passes[task] += reward;
    expect([1, 2, 3, 4].map((count) => passes.filter((each) => each === count).length)).toEqual([8, 2, 1, 4]);
    const byHand = [(8 + 2 * 2 + 3 + 4 * 4) / 4, (2 + 3 + 4 * 6) / 6, (1 + 4 * 4) / 4, 4].map((sum) => sum / 25);
    const [row] = (await score(file, { metrics: 'failed', passK: 'meta.reward' })).rows;
    expect(row.pass_k).toEqual(byHand.map((value) => expect.closeTo(value, 12)));
    expect(row.flaky).toHaveLength(11);
  });

  test('the calls that change state agree with the reward on at least 95 of 100', async () => {
    const changing = ['book_reservation', 'cancel_reservation', 'send_certificate'].concat(
      ['flights', 'baggages', 'passengers'].map((part) => `update_reservation_${part}`),
    );
    const runs = runsOf().map((run) => {
      const actions = (run.info.task?.actions ?? []).filter(({ name }) => changing.includes(name));
      return {
        ...run,
        expect: { calls: actions.map(({ name, kwargs }) => call(name, kwargs)), no_other_calls: changing },
      };
    });
    const { rows } = await score(write('runs.jsonl', runs), { metrics: 'expectations,meta.reward', level: 'dialog' });
    const agreeing = rows.filter(({ scores }) => (scores.expectations === 1) === (scores['meta.reward'] === 1));
    expect(rows).toHaveLength(100);
    expect(agreeing.length).toBeGreaterThanOrEqual(95);
  });
});
