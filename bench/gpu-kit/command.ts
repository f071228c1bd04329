/** Times the real `dialeval score` and bert-score from start to exit, on made-up text of the size of StyEmp's results. */
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DeviceCheck } from '../../src/models/doctor/diagnosis.js';
import { TOLERANCE } from '../../src/models/onnx/devices.js';
import { largestDifference } from '../../src/models/onnx/trial.js';
import { packagePath } from '../../src/package.js';
import { seededRandom } from '../../src/stats/random.js';
import { MODEL_SIZES, SeededModel } from './seeded-model.js';
import { matchedLayer } from './workloads.js';

/** The systems share their references, and repeat their replies, so that the input has about 580,000 distinct tokens. */
const INPUT = { systems: 7, turns: 5200, distinctReplies: 0.635 };
/** A slower device gets fewer turns, in proportion. */
const GFLOPS_FOR_ALL = 3000;
const MOST_SECONDS = 60;
const COMPARED_TURNS = 4;
const REAL_WEIGHTS = packagePath('../roberta-base');
/** Real weights come with their own tokenizer, for which each of these is one token. */
const WORDS = 'I you it that is was so very not sorry glad hear hope feel good day friend work home time'.split(' ');

export interface CommandTrial {
  program: string;
  weights: 'seeded' | 'real';
  turns: number;
  seconds: number;
  /** The largest difference, over each system's first turns, from dialeval on the CPU in float32. */
  difference: number | null;
  agrees: boolean;
  problem?: string;
}

/** Runs dialeval on each GPU, and then the peer on the same files. `isSlow` says that the GPU is slower than the CPU. */
export function* commandTrials(gpus: readonly DeviceCheck[], isSlow: boolean): Generator<CommandTrial> {
  const folder = mkdtempSync(join(tmpdir(), 'dialeval-gpu-kit-'));
  try {
    const seeded = new SeededModel(MODEL_SIZES[isSlow ? 'small' : 'real'], folder);
    const weights = !isSlow && existsSync(REAL_WEIGHTS) ? 'real' : 'seeded';
    const model = weights === 'real' ? REAL_WEIGHTS : join(folder, 'model');
    if (weights === 'seeded') seeded.save(model);
    const share = Math.min(1, Math.max(...gpus.map(({ gflops }) => gflops!)) / GFLOPS_FOR_ALL);
    const turns = Math.max(COMPARED_TURNS, Math.round(share * INPUT.turns));
    const systems = systemsOf(turns, (tokens, random) =>
      weights === 'real'
        ? Array.from({ length: tokens - 2 }, () => WORDS[Math.floor(random() * WORDS.length)]).join(' ')
        : seeded.text(tokens, random),
    );
    const saved = (name: string, count: number): string[] =>
      systems.map((rows, system) => {
        const file = join(folder, `${name}-${system}.jsonl`);
        writeFileSync(file, rows.slice(0, count).join('\n'));
        return file;
      });
    const layer = matchedLayer(seeded.size);
    const dialeval = (files: string[], device: string): string[] => [
      ...[process.execPath, packagePath('bin/dialeval.js'), 'score', ...files, '--metrics', 'bertscore'],
      ...['--set', `bertscore.model=${model}`, '--set', `bertscore.layer=${layer}`, '--device', device],
      ...['--no-cache', '--offline', '--level', 'turn', '--format', 'json'],
    ];
    const files = saved('system', turns);
    const { values: expected, problem: onCpu } = timed(dialeval(saved('first', COMPARED_TURNS), 'cpu'));
    const peer = [process.env.PYTHON ?? 'python3', packagePath('bertscore_gpu.py'), model, String(layer), ...files];
    const programs: [string, string[]][] = [
      ...gpus.map(({ device }): [string, string[]] => [`dialeval on ${device}`, dialeval(files, device)]),
      ['the peer', peer],
    ];
    for (const [name, command] of programs) {
      const { seconds, values, program = name, problem = onCpu } = timed(command);
      const compared = values?.filter((_, place) => place % turns < COMPARED_TURNS);
      const difference = expected && compared ? largestDifference(expected, compared) : null;
      const agrees = difference !== null && difference < TOLERANCE;
      yield { program, weights, turns: INPUT.systems * turns, seconds, difference, agrees, problem };
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The lines of each system's file. Texts have 6 to 35 tokens, as replies in chat have. */
function systemsOf(turns: number, textOf: (tokens: number, random: () => number) => string): string[][] {
  const random = seededRandom(2);
  const texts = (count: number): string[] =>
    Array.from({ length: count }, () => textOf(6 + Math.floor(30 * random()), random));
  const references = texts(turns);
  return Array.from({ length: INPUT.systems }, () => {
    const replies = texts(Math.ceil(INPUT.distinctReplies * turns));
    return references.map((reference, turn) => JSON.stringify({ response: replies[turn % replies.length], reference }));
  });
}

interface Timed {
  seconds: number;
  values?: number[];
  /** What the peer says that it is. */
  program?: string;
  problem?: string;
}

function timed([command, ...args]: string[]): Timed {
  const started = performance.now();
  const limits = { timeout: 1000 * MOST_SECONDS, killSignal: 'SIGKILL', maxBuffer: 2 ** 28 } as const;
  const { status, stdout, stderr, error } = spawnSync(command, args, { encoding: 'utf8', ...limits });
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0) return { seconds, problem: error?.message ?? stderr.trim().slice(-1000) };
  const { rows, program } = JSON.parse(stdout) as { rows: { scores: { bertscore: number } }[]; program?: string };
  return { seconds, values: rows.map(({ scores }) => scores.bertscore), program };
}
