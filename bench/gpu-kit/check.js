// The kit's check. It saves its result after every trial, so that a driver that crashes or hangs loses nothing before it.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { diagnose } from '../../src/models/doctor/diagnosis.js';
import { fullCheck, hasPassed } from './full-check.js';
import { MODEL_SIZES } from './seeded-model.js';
import { chatLengths, matchedLayer } from './workloads.js';

const out = process.argv[2];
const cards = spawnSync('nvidia-smi', ['--query-gpu=name,driver_version', '--format=csv,noheader'], {
  encoding: 'utf8',
});
const result = { ...(await diagnose()), cards: cards.stdout?.trim() ?? null, passed: false, trials: [] };
const save = () => writeFileSync(join(out, 'result.json'), JSON.stringify(result));
console.log(result.cards ?? 'There is no nvidia-smi.');
for (const check of result.devices) console.log(JSON.stringify(check));
save();

for await (const trial of fullCheck(result.devices, { profileFolder: out })) {
  console.log(
    Object.values(trial)
      .map((value) => (typeof value === 'number' ? +value.toPrecision(5) : value))
      .join(' '),
  );
  result.trials.push(trial);
  // PyTorch gets a model of the same size as the first device's, and texts of the same lengths.
  const size = MODEL_SIZES[trial.size];
  if (trial.pairs) result.workload ??= { ...size, layer: matchedLayer(size), lengths: chatLengths(trial.pairs) };
  save();
}

/** Milliseconds by operator and provider, longest first. */
function summaryOf(profile) {
  const times = {};
  for (const { cat, args, dur } of JSON.parse(readFileSync(join(out, profile), 'utf8'))) {
    if (!args?.op_name) continue;
    const name = `${cat} ${args.op_name} ${args.provider ?? ''}`.trim();
    times[name] = (times[name] ?? 0) + dur / 1000;
  }
  return Object.fromEntries(Object.entries(times).sort(([, a], [, b]) => b - a));
}

const profiles = readdirSync(out).filter((name) => name.startsWith('profile-'));
result.profiles = Object.fromEntries(profiles.map((name) => [name, summaryOf(name)]));
result.passed = result.trials.some(({ device }) => device !== 'cpu') && hasPassed(result.trials);
save();
console.log(
  result.passed ? 'The check passed.' : 'The check failed: there is no GPU, or a result disagrees with the CPU.',
);
process.exitCode = result.passed ? 0 : 1;
