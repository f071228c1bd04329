// BERTScore with roberta-base at layer 10, beside the Python bert-score package: whole processes, cache off, in turn.
//
//   node bench/bertscore.js [pairs] [seven] [long] [memory] [--rounds N] [--rows N] [--batch-size N] [--layer N]
//                           [--shared-references]
//
// pairs   1,000 pairs of StyEmp.csv, in fp32 and int8, and run again from the cache
// seven   the same 150 turns of the seven StyEmp files, with the share of the matrix-multiply ceiling
// long    12 pairs of 300 to 800 tokens
// memory  50,000 distinct turns, at --layer (10 takes 45 minutes on two cores, or half that if each reference serves
//         ten responses, as in a shared task)
import { parseArgs } from 'node:util';
import { mean, median, sampleRankCorrelation } from 'simple-statistics';
import { ceiling, gigaflopsFor } from './bertscore/ceiling.js';
import { distinctTurns, lengthsOf, longReplies, rowsOf, save, sevenSystems } from './bertscore/inputs.js';
import { alternate, dialeval, measure, peer, report, THREADS } from './support/measure.js';

const text = { type: 'string' };
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { ...text, default: '3' },
    rows: text,
    'batch-size': text,
    layer: { ...text, default: '1' },
    'shared-references': { type: 'boolean' },
  },
});
const rounds = Number(flags.rounds);
const size = (usual) => Number(flags.rows ?? usual);

const COMMON = [
  '--metrics',
  'bertscore',
  '--device',
  'cpu',
  '--threads',
  THREADS,
  '--level',
  'turn',
  '--format',
  'json',
];
const cached = (files, ...more) => dialeval('score', ...files, ...COMMON, ...more);
const ours = (files, ...more) => cached(files, '--no-cache', ...more);
const theirs = (files, batchSize) => peer('bertscore.py', THREADS, batchSize, ...files);
const times = (slow, fast) => `${(slow / fast).toFixed(2)}x`;
const scored = ({ runs }) => JSON.parse(runs[0].stdout).rows;

let bestBatchSize = flags['batch-size'];
/** The first size is tried twice, since the first try also warms the peer's files and bytecode. */
async function batchSize() {
  if (bestBatchSize) return bestBatchSize;
  const sample = save('sample', (await rowsOf('StyEmp.csv')).slice(0, Math.min(size(100), 100)));
  const tries = measure(theirs([sample], '16,16,8,32,64'))
    .stdout.trim()
    .split('\n')
    .slice(1)
    .map((line) => JSON.parse(line));
  console.log(
    `The peer's batch sizes: ${tries.map((each) => `${each.batch_size} in ${each.seconds.toFixed(1)} s`).join(', ')}`,
  );
  return (bestBatchSize = tries.sort((a, b) => a.seconds - b.seconds)[0].batch_size);
}

/** Says how much faster dialeval is, once the two are seen to give the same mean. */
function against(name, theirRuns, ourRuns) {
  const outputs = theirRuns.runs.map(({ stdout }) => JSON.parse(stdout));
  const gap = Math.abs(mean(outputs[0].means) - mean(scored(ourRuns).map(({ scores }) => scores.bertscore)));
  if (!(gap < 1e-4)) throw new Error(`the mean differs from the peer's by ${gap}`);
  const afterImports = median(outputs.map(({ seconds }) => seconds));
  const ratios = [theirRuns.seconds, afterImports].map((seconds) => times(seconds, ourRuns.seconds));
  console.log(`  fp32 against ${name}: ${ratios[0]}; ${ratios[1]} if the peer's imports are left out`);
}

function int8Against(fp32, int8, peerRuns) {
  const [exact, rounded] = [fp32, int8].map((runs) => scored(runs).map(({ scores }) => scores.bertscore));
  const shifts = rounded.map((value, row) => value - exact[row]);
  const systems = scored(fp32).map(({ system }) => system);
  const shiftOf = (system) => Math.abs(mean(shifts.filter((_, row) => systems[row] === system)));
  console.log(
    `  int8: ${times(fp32.seconds, int8.seconds)} fp32, ${times(peerRuns.seconds, int8.seconds)} the peer; ` +
      `Spearman ${sampleRankCorrelation(exact, rounded).toFixed(4)}, ` +
      `largest shift of a system ${Math.max(...[...new Set(systems)].map(shiftOf)).toFixed(4)}, ` +
      `of a pair ${Math.max(...shifts.map(Math.abs)).toFixed(4)}`,
  );
}

const CASES = {
  async pairs() {
    const files = [save('pairs', (await rowsOf('StyEmp.csv')).slice(0, size(1000)))];
    const commands = {
      fp32: ours(files),
      peer: theirs(files, await batchSize()),
      int8: ours(files, '--precision', 'int8'),
    };
    const results = alternate(commands, rounds);
    const first = measure(cached(files));
    const { again } = alternate({ again: cached(files) }, 3);
    report(`${size(1000)} pairs`, { ...results, 'filling the cache': first, 'from the cache': again });
    against('the peer', results.peer, results.fp32);
    int8Against(results.fp32, results.int8, results.peer);
    console.log(`  from the cache: ${times(first.seconds, again.seconds)} the first run`);
  },

  async seven() {
    const systems = await sevenSystems(size(150));
    const files = systems.map(({ system, rows }) => save(system, rows));
    const all = systems.flatMap(({ rows }) => rows);
    const commands = {
      fp32: ours(files),
      'peer per file': theirs(files, await batchSize()),
      int8: ours(files, '--precision', 'int8'),
      'peer joined': theirs([save('joined', all)], await batchSize()),
      'start-up (one pair)': ours([save('one', all.slice(0, 1))]),
    };
    const results = alternate(commands, rounds);
    report(`Seven systems, ${size(150)} turns each`, results);
    for (const name of ['peer per file', 'peer joined']) against(name, results[name], results.fp32);
    int8Against(results.fp32, results.int8, results['peer per file']);
    const [most, work] = [await ceiling(THREADS), gigaflopsFor(lengthsOf(all))];
    const share = (seconds) => `${((100 * work) / seconds / most).toFixed(0)}%`;
    const { seconds } = results.fp32;
    const scoring = seconds - results['start-up (one pair)'].seconds;
    console.log(
      `  ceiling ${most.toFixed(0)} GFLOPS; reached: ${share(seconds)} in all, ${share(scoring)} after start-up`,
    );
  },

  async long() {
    const files = [save('long', await longReplies(size(12)))];
    const commands = { fp32: ours(files), 'peer, batch 1': theirs(files, 1), 'peer, batch 4': theirs(files, 4) };
    const results = alternate(commands, rounds);
    report(`${size(12)} pairs of 300 to 800 tokens`, results);
    for (const name of Object.keys(commands).slice(1)) against(name, results[name], results.fp32);
  },

  async memory() {
    const files = [save('distinct', await distinctTurns(size(50_000), flags['shared-references']))];
    report(`${size(50_000)} distinct turns, layer ${flags.layer}`, {
      fp32: measure(cached(files, '--set', `bertscore.layer=${flags.layer}`)),
    });
  },
};

for (const name of positionals.length ? positionals : Object.keys(CASES)) await CASES[name]();
