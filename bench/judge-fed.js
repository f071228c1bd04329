// How well a judge agrees with the raters of FED's turns, beside `quality` and length. An interrupted run resumes.
//   node bench/judge-fed.js --url http://127.0.0.1:8080/v1 --model NAME [--turns 150] [--metrics judge.quality,quality]
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { correlate } from '../dist/index.js';
import { DATA, SCRATCH } from './support/measure.js';

const { values } = parseArgs({
  options: {
    url: { type: 'string' },
    model: { type: 'string' },
    turns: { type: 'string', default: '150' },
    metrics: { type: 'string', default: 'judge.quality,quality' },
  },
});

// The sample is the turns whose places in the file hash lowest under the seed 0. They keep the file's order.
const turns = JSON.parse(readFileSync(join(DATA, 'rated/fed/fed_data.json'), 'utf8')).filter((item) => item.response);
const tickets = turns.map((_, place) => createHash('sha256').update(`0 ${place}`).digest('hex'));
const drawn = new Set(tickets.toSorted().slice(0, Number(values.turns)));
const input = join(SCRATCH, 'fed.json');
writeFileSync(input, JSON.stringify(turns.filter((_, place) => drawn.has(tickets[place]))));

const result = await correlate(input, {
  metrics: values.metrics,
  judgeUrl: values.url,
  judgeModel: values.model,
  judgeConcurrency: 1,
  pairs: true,
  onNote: (note) => console.error(note),
});
const overall = (rows, columns) => console.table(rows.filter(({ dimension }) => dimension === 'Overall'), columns);
overall(result.rows, ['metric', 'n', 'spearman', 'ci', 'p']);
overall(result.pairs);
overall(result.ceilings);
console.table(result.means);
console.log(result.signatures);
