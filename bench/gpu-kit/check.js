// The kit's check. It saves its result after every trial, so that a driver that crashes or hangs loses nothing before it.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { diagnose } from '../../src/models/doctor/diagnosis.js';
import { commandTrials } from './command.js';
import { fullCheck, hasPassed } from './full-check.js';

const out = process.argv[2];
const cards = spawnSync('nvidia-smi', ['--query-gpu=name,driver_version', '--format=csv,noheader'], {
  encoding: 'utf8',
});
const result = { ...(await diagnose()), cards: cards.stdout?.trim() ?? null, passed: false, commands: [], trials: [] };
const save = () => writeFileSync(join(out, 'result.json'), JSON.stringify(result));
console.log(result.cards ?? 'There is no nvidia-smi.');
for (const check of result.devices) console.log(JSON.stringify(check));
save();

function record(list, trial) {
  const fields = Object.values(trial).map((value) => (typeof value === 'number' ? +value.toPrecision(5) : value));
  console.log(fields.join(' '));
  list.push(trial);
  save();
}

const [cpu, ...gpus] = result.devices.filter(({ available }) => available);
const isSlow = gpus.every(({ gflops }) => gflops < cpu.gflops);
if (gpus.length > 0) for (const trial of commandTrials(gpus, isSlow)) record(result.commands, trial);
for await (const trial of fullCheck(result.devices, { profileFolder: out })) record(result.trials, trial);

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
// The last command is the peer's, which needs PyTorch.
const commandsAgree = result.commands.slice(0, -1).every(({ agrees }) => agrees);
result.passed = gpus.length > 0 && commandsAgree && hasPassed(result.trials);
save();
console.log(
  result.passed ? 'The check passed.' : 'The check failed: there is no GPU, or a result disagrees with the CPU.',
);
process.exitCode = result.passed ? 0 : 1;
