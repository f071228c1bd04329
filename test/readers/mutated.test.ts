import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { InputError } from '../../src/errors.js';
import { fixture, scratch, write } from '../support/files.js';
import { read } from './support.js';

const RUNS = Number(process.env.DIALEVAL_FUZZ_RUNS ?? 25);
const MARKS = ['"', "'", ',', '\t', '\n', '\r', '\0', '\\', '[', ']', '{', '}', ':', '-', '9', 'null', '|||', 'User:'];
const place = fc.noBias(fc.nat(2 ** 20));

const cut = fc.record({ at: place, remove: fc.constant(Infinity), insert: fc.constant('') });
const edit = fc.oneof(
  cut,
  fc.record({ at: place, remove: fc.nat(40), insert: fc.constantFrom('', ...MARKS) }),
  fc.record({ at: place, remove: fc.constant(1), insert: fc.uint8Array({ minLength: 1, maxLength: 1 }) }),
);

function mutate(bytes, { at, remove, insert }) {
  const start = at % (bytes.length + 1);
  return Buffer.concat([bytes.subarray(0, start), Buffer.from(insert), bytes.subarray(start + remove)]);
}

async function expectResultOrLocatedError(input, file, options) {
  const outcome = await read(input, options).catch((error) => error);
  if ('turns' in outcome) {
    expect(outcome.turns.length).toBeGreaterThan(0);
    expect(
      outcome.turns.every(({ response, references }) =>
        [response, ...references].every((text) => typeof text === 'string'),
      ),
    ).toBe(true);
  } else {
    if (!(outcome instanceof InputError)) throw outcome;
    expect(outcome.location?.file).toBe(file);
  }
}

test.each(readdirSync(fixture('formats')))('cut or changed, %s gives a result or a located error', async (name) => {
  const original = readFileSync(fixture('formats', name));
  const folder = scratch();
  const property = fc.asyncProperty(
    fc.array(edit, { minLength: 1, maxLength: 3 }),
    fc.boolean(),
    (edits, skipInvalid) => {
      const file = write(name, edits.reduce(mutate, original), folder);
      return expectResultOrLocatedError(file, file, { skipInvalid });
    },
  );
  await fc.assert(property, { seed: 7, numRuns: RUNS, endOnFailure: true });
});

const LISTED = [
  'turns.json',
  'sharegpt.json',
  'gen.json',
  'fed.json',
  'dstc9.json',
  'dstc10-turns.json',
  'dstc10-dialogs.json',
  'grade.json',
];

/** Every place in a value, as its parent and its key. */
const slotsOf = (value) =>
  value && typeof value === 'object' ? Object.keys(value).flatMap((key) => [[value, key], ...slotsOf(value[key])]) : [];

test.each([...LISTED, 'messages.jsonl', 'openai.jsonl', 'utterances.jsonl'])(
  'with a value of any type, so does %s',
  async (name) => {
    const text = readFileSync(fixture('formats', name), 'utf8');
    const json = LISTED.includes(name) ? text : `[${text.trim().replaceAll('\n', ',')}]`;
    const property = fc.asyncProperty(
      place,
      fc.option(fc.jsonValue({ maxDepth: 2 }), { nil: undefined }),
      (at, value) => {
        const rows = JSON.parse(json);
        const slots = slotsOf(rows);
        const [parent, key] = slots[at % slots.length];
        parent[key] = value;
        return expectResultOrLocatedError(rows, 'input', {});
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 4 * RUNS, endOnFailure: true });
  },
);
