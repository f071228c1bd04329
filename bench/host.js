// The host's share of a run on a GPU: whole commands, with a stand-in for onnxruntime that answers at once.
// Usage: node bench/host.js [seven] [distinct] [long] [default] [chatbot] [--against OTHER_CLONE] [--rounds 3]
// --delays 1,3e-6 makes the stand-in take a second to load and 3 microseconds for a token, to show what overlaps.
import { readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { median, sum } from 'simple-statistics';
import { distinctTurns, longReplies, save } from './bertscore/inputs.js';
import { DATA, measure, readRows, report, ROOT, SCRATCH } from './support/measure.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    against: { type: 'string' },
    rounds: { type: 'string', default: '3' },
    delays: { type: 'string', default: '0,0' },
  },
});
const STYEMP = join(DATA, 'styemp-results');
const BERTSCORE = ['--metrics', 'bertscore'];

/** Each gives the arguments of `score`. */
const JOBS = {
  seven: () => [
    ...readdirSync(STYEMP).flatMap((name) => (name.endsWith('.csv') ? join(STYEMP, name) : [])),
    ...BERTSCORE,
  ],
  distinct: async () => [save('distinct', await distinctTurns(50_000)), ...BERTSCORE],
  long: async () => [save('long', await longReplies(581)), ...BERTSCORE],
  default: () => [join(STYEMP, 'StyEmp.csv')],
  chatbot: () => [join(DATA, 'behaviour/mtrag.jsonl'), '--preset', 'chatbot'],
};

function runIn(clone, args) {
  const log = join(SCRATCH, 'sessions.jsonl');
  writeFileSync(log, '');
  const command = [process.execPath, '--require', join(ROOT, 'bench/support/stand-in.cjs'), 'bin/dialeval.js'];
  const env = { STAND_IN_LOG: log, STAND_IN_DELAYS: flags.delays };
  const result = measure([...command, 'score', ...args, '--device', 'cuda', '--no-cache'], { cwd: clone, env });
  const sessions = readRows(log);
  const total = (field) => sum(sessions.map((session) => session[field]));
  return {
    ...result,
    opened: sessions[0].opened,
    tokens: total('tokens'),
    sent: total('sent'),
    returned: total('returned'),
  };
}

const clones = [ROOT, ...(flags.against ? [resolve(flags.against)] : [])];
for (const name of positionals.length > 0 ? positionals : Object.keys(JOBS)) {
  const args = await JOBS[name]();
  const rounds = Array.from({ length: Number(flags.rounds) }, () => clones.map((clone) => runIn(clone, args)));
  const medianOf = (place, field) => median(rounds.map((round) => round[place][field]));
  const summary = (place) => ({ seconds: medianOf(place, 'seconds'), megabytes: medianOf(place, 'megabytes') });
  report(name, Object.fromEntries(clones.map((clone, place) => [clone, summary(place)])));
  for (const place of clones.keys()) {
    const [cpu, opened] = ['cpuSeconds', 'opened'].map((field) => medianOf(place, field).toFixed(2));
    const [sent, returned] = ['sent', 'returned'].map((field) => (medianOf(place, field) / 1e6).toFixed(1));
    console.log(
      `  ${cpu} CPU seconds; the model opens after ${opened} s; ${medianOf(place, 'tokens')} tokens; ` +
        `${sent} MB sent, ${returned} MB sent back`,
    );
  }
}
