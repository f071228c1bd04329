import { Command } from 'commander';
import { VERSION } from '../package.js';

const COMMANDS = new Map<string, () => Promise<{ command: () => Command }>>([
  ['score', () => import('./score.js')],
  ['correlate', () => import('./correlate.js')],
  ['compare', () => import('./compare.js')],
  ['validate', () => import('./validate.js')],
  ['report', () => import('./report.js')],
  ['profile', () => import('./profile.js')],
  ['explain', () => import('./explain.js')],
  ['rerank', () => import('./rerank.js')],
  ['merge', () => import('./merge.js')],
  ['metrics', () => import('./metrics.js')],
  ['models', () => import('./models.js')],
  ['cache', () => import('./cache.js')],
  ['doctor', () => import('./doctor.js')],
]);

/** The program with all its commands, or with just the one named, which starts faster. */
export async function buildProgram(only = ''): Promise<Command> {
  const program = new Command('dialeval').description('Evaluate dialogue systems.').version(VERSION);
  const chosen = COMMANDS.get(only);
  for (const load of chosen ? [chosen] : COMMANDS.values()) program.addCommand((await load()).command());
  throwInsteadOfExiting(program);
  return program;
}

function throwInsteadOfExiting(command: Command): void {
  command.exitOverride().commands.forEach(throwInsteadOfExiting);
}
