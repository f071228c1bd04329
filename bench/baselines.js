// The four baselines on a sample of EmpatheticDialogues, and the time of the search beside that of the encoding.
// Usage: node bench/baselines.js [TRAINING_DIALOGS] [TEST_DIALOGS] [STYLE_ENCODER]. Each dialog gives one turn.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { groupBy } from '../dist/hierarchy/units.js';
import { baselines, compare } from '../dist/index.js';
import { nearest } from '../dist/models/nearest.js';
import { UNOBSERVED } from '../dist/observer.js';
import { seededRandom, shuffledIndices } from '../dist/stats/random.js';

const [trainSize = 1500, testSize = 150, styleEncoder] = process.argv.slice(2);
const data = join(process.env.DIALEVAL_DATA ?? '../shared/data', 'train/empathetic-dialogues');
const idsOf = (split) => new Set(readFileSync(join(data, `${split}_conv_ids.txt`), 'utf8').split(/\s+/));
const [testIds, validIds] = [idsOf('test'), idsOf('valid')];
const utterances = readdirSync(join(data, 'by_emotion'))
  .sort()
  .flatMap((name) => parse(readFileSync(join(data, 'by_emotion', name)), { columns: true }))
  .filter(({ Type }) => Type === 'utterance');
const dialogs = [...groupBy(utterances, ({ Dialog_ID }) => Dialog_ID)].filter(([, said]) => said.length > 1);

const folder = mkdtempSync(join(tmpdir(), 'dialeval-baselines-'));
const random = seededRandom(0);

function writeSample(name, size, isInSplit) {
  const split = dialogs.filter(([id]) => isInSplit(id));
  const rows = Array.from(shuffledIndices(split.length, random).slice(0, Number(size)), (place) => {
    const [id, said] = split[place];
    const texts = said.map(({ Text }) => Text);
    const reply = 1 + 2 * Math.floor(random() * Math.floor(texts.length / 2));
    return { id, context: texts.slice(0, reply), reference: texts[reply] };
  });
  writeFileSync(join(folder, name), rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  return join(folder, name);
}

async function timed(work) {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  const result = await work();
  const { user, system } = process.cpuUsage(cpu);
  return { result, seconds: (performance.now() - start) / 1000, cpuSeconds: (user + system) / 1e6 };
}

const gold = writeSample('gold.jsonl', testSize, (id) => testIds.has(id));
const train = writeSample('train.jsonl', trainSize, (id) => !testIds.has(id) && !validIds.has(id));
const out = join(folder, 'baselines');
const encoding = await timed(() => baselines(gold, { train, out, styleEncoder, noCache: true, threads: 1 }));
console.log(encoding.result.encoders, encoding.result.notes);

const metrics = 'bertscore,eacc,bleu_4,rouge_l,distinct_2,ead,style_matching';
const { rows, pairs } = await compare(out, { references: gold, metrics, against: 'random', threads: 1 });
for (const [system, own] of groupBy(rows, (row) => row.system))
  console.log(system, own.map(({ metric, score }) => `${metric} ${score?.toFixed(4)}`).join(', '));
console.table(pairs, ['a', 'b', 'metric', 'delta', 'p', 'p_adjusted']);
rmSync(folder, { recursive: true });

// An exact search takes the same time whatever the vectors hold.
const width = 384 + (encoding.result.encoders.style === 'function-words' ? 9 : 768) + 32;
const madeUp = (count) => ({ data: Float32Array.from({ length: count * width }, () => random() - 0.5), width });
const [queries, keys] = [madeUp(5000), madeUp(40_000)];
const search = await timed(() => nearest(queries, keys, 5, { offline: true, threads: 1, observer: UNOBSERVED }));
const contexts = Number(trainSize) + Number(testSize);
for (const clock of ['seconds', 'cpuSeconds']) {
  console.log(
    `${clock}, one thread: ${contexts} contexts encoded in ${encoding[clock].toFixed(1)}, so 45,000 would take ` +
      `${((45_000 * encoding[clock]) / contexts).toFixed(0)}; 5,000 searched among 40,000 in ${search[clock].toFixed(1)}`,
  );
}
