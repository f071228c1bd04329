import { describe, expect, test } from '@jest/globals';
import { score } from '../../src/commands/score.js';
import { data, describeWithData } from '../support/files.js';

const turns = (name, responses, references) =>
  responses.map((value, index) => ({
    response: `Reply ${index}.`,
    reference: `Answer ${index}.`,
    signals: { er: 1, [name]: value },
    reference_signals: { er: 1, [name]: references[index] },
  }));

async function scored(input, metrics, options = {}) {
  const result = await score(input, { metrics, signals: 'input', ...options });
  return { ...result, rows: result.rows };
}

describe('agreement', () => {
  const rows = turns(
    'intent',
    ['wishing', 'wishing', 'neutral', 'agreeing'],
    ['wishing', 'neutral', 'neutral', 'neutral'],
  );

  test('weighs the F1 of each label by its support in the references', async () => {
    const [row] = (await scored(rows, 'intent')).rows;
    expect(row.scores.intent).toBeCloseTo((1 / 4) * (2 / 3) + (3 / 4) * (1 / 2), 12);
    // Shuffled, 0.5 turns match on wishing and 0.75 on neutral.
    expect(row.details.intent.chance).toBeCloseTo((1 / 4) * (1 / 3) + (3 / 4) * (1.5 / 4), 12);
  });

  test('is the share of equal labels under average=accuracy', async () => {
    const [row] = (await scored(rows, 'intent', { set: 'intent.average=accuracy' })).rows;
    expect(row.scores.intent).toBe(0.5);
    expect(row.details.intent.chance).toBe(5 / 16);
  });

  test('is 0 or 1 for a turn, which carries its predictions', async () => {
    const result = await scored(rows, 'intent', { level: 'turn' });
    expect(result.rows.map(({ scores }) => scores.intent)).toEqual([1, 0, 1, 0]);
    expect(result.rows[3]).toMatchObject({ signals: { intent: 'agreeing' }, reference_signals: { intent: 'neutral' } });
  });

  test("averages its parts, also over a user's own labels", async () => {
    const { rows, signatures } = await scored(turns('emotion', ['joy', 'fear'], ['joy', 'joy']), 'eacc');
    expect(rows[0].scores.eacc).toBeCloseTo(5 / 6, 12);
    expect(rows[0].details.eacc).toMatchObject({ emotion: 2 / 3, er: 1 });
    expect(signatures.eacc).toContain('emotion_labels');
  });

  test('notes a label of its own that only one side uses', async () => {
    const { notes } = await scored(turns('intent', ['question', 'wishing'], ['questioning', 'neutral']), 'intent');
    expect(notes.join()).toContain('never agree: question. ');
  });

  test.each(['NA', 'nan', '#N/A', ' '])('takes "%s" for a missing label, on which nothing agrees', async (gap) => {
    const { rows } = await scored(turns('intent', ['wishing', gap, 'agreeing'], ['wishing', gap, 'neutral']), 'intent');
    expect(rows[0].scores.intent).toBe(0.5);
  });

  test('refuses more labels than it can count', async () => {
    const labels = [...'abcdefghij'];
    await expect(scored(turns('intent', labels, labels), 'intent')).rejects.toThrow(/at most 9 labels, but has 10/);
  });

  test('counts the turns that lack a prediction or a reference', async () => {
    const more = [{ response: 'Hm.', reference: 'Oh.', signals: { intent: 'neutral' } }, { response: 'Hm.' }];
    const [row] = (await scored([...rows, ...more], 'intent')).rows;
    expect(row.scores.intent).toBeCloseTo(13 / 24, 12);
    expect(row.undefined.intent).toEqual({ no_intent_signal: 1, no_reference: 1 });
  });
});

describe('personality', () => {
  const rows = turns('thinking', [1, 2, 3, 4], [1, 3, 2, 4]);

  test("is Pearson's r across turns", async () => {
    const [row] = (await scored(rows, 'personality_t,thinking,er')).rows;
    expect(row.scores).toEqual({ personality_t: expect.closeTo(0.8, 12), thinking: 2.5, er: 1 });
  });

  test('is undefined for one turn', async () => {
    const [row] = (await scored(rows, 'personality_t', { level: 'turn' })).rows;
    expect(row.undefined.personality_t).toEqual({ single_turn: 1 });
  });

  test('is undefined, and not rounding noise, for a system that always says the same', async () => {
    const varied = Array.from({ length: 999 }, (_, index) => Math.sin(index));
    const [row] = (await scored(turns('thinking', Array(999).fill(0.1), varied), 'personality_t')).rows;
    expect(row.undefined.personality_t).toEqual({ constant: 999 });
  });
});

test('says so when the input has no predictions', async () => {
  const { rows, notes } = await scored([{ response: 'Hello.' }], 'er');
  expect(rows[0].scores.er).toBeNull();
  expect(notes.join()).toContain('found no predictions');
});

describeWithData("the StyEmp authors' files", () => {
  // personality_ei, personality_t, ip_ex and intent, by SciPy and scikit-learn from the files' labels.
  const EXPECTED = {
    moel: [0.05249, 0.08043, 0.70063, 0.22772],
    empdg: [0.01549, 0.1115, 0.6809, 0.21287],
    cem: [0.07406, 0.15194, 0.7362, 0.29371],
    LEMPEx: [-0.00768, 0.07064, 0.69025, 0.27986],
    dialogpt: [0.1361, 0.17225, 0.72485, 0.3153],
    chatgpt_causality: [0.15841, 0.17743, 0.69644, 0.27864],
    StyEmp: [0.1758, 0.20931, 0.73022, 0.3185],
  };

  test("give Table 3 from their own labels, and LEMPEx's formatting is noted", async () => {
    const result = await scored(data('styemp-results'), 'personality_ei,personality_t,ip_ex,intent,eacc');
    expect(result.rows).toHaveLength(7);
    for (const { system, scores, turns, undefined: reasons } of result.rows) {
      expect(Object.values(scores)).toEqual([...EXPECTED[system].map((value) => expect.closeTo(value, 4)), null]);
      expect(reasons.eacc).toEqual({ no_emotion_signal: turns });
    }
    expect(result.rows.find(({ system }) => system === 'StyEmp').details.personality_ei).toMatchObject({
      extraversion: expect.closeTo(0.1704, 4),
      introversion: expect.closeTo(0.1812, 4),
    });
    expect(result.notes.filter((note) => note.includes('formatted'))).toEqual([expect.stringMatching(/^LEMPEx/)]);
    expect(result.device).toBeUndefined();
  }, 60_000);
});
