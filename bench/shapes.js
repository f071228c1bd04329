// Input of awkward shapes has to cost time in proportion to its size: one long dialog, and keys that differ from row to row.
// Each is scored and saved, and then opened. Usage: node bench/shapes.js [--size 2000] [--rounds 3]
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { alternate, dialeval, report, SCRATCH } from './support/measure.js';

const { values } = parseArgs({
  options: { size: { type: 'string', default: '2000' }, rounds: { type: 'string', default: '3' } },
});
const times = (count, make) => Array.from({ length: count }, (_, place) => make(place));
const SHAPES = {
  'turns in one dialog': (size) => [
    { messages: times(2 * size, (n) => ({ role: n % 2 ? 'assistant' : 'user', content: `This is message ${n}.` })) },
  ],
  'rows with a key of their own': (size) => times(size, (n) => ({ response: `This is reply ${n}.`, [`key${n}`]: n })),
};

for (const [shape, rowsOf] of Object.entries(SHAPES)) {
  const commands = [1, 10].flatMap((factor) => {
    const size = factor * values.size;
    const [input, run] = [`${shape} ${size}.jsonl`, `${shape} ${size}`].map((name) => join(SCRATCH, name));
    writeFileSync(
      input,
      rowsOf(size)
        .map((row) => `${JSON.stringify(row)}\n`)
        .join(''),
    );
    return [
      [`saving ${size}`, dialeval('score', input, '--preset', 'lexical', '--out', run)],
      [`opening ${size}`, dialeval('score', run)],
    ];
  });
  report(shape, alternate(Object.fromEntries(commands), Number(values.rounds)));
}
