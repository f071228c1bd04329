import { CommanderError } from 'commander';
import { Console } from 'node:console';
import { DialevalError, InputError, messageOf } from '../errors.js';
import { placeInPlugin } from '../metrics/custom.js';
import { limitHeapGrowthAbove } from './heap.js';
import { Interrupted } from './interrupt.js';
import { buildProgram } from './program.js';
import { showNotes, tell } from './terminal.js';

const LARGE_HEAP = 2.5e8;
/** A plugin's address in a stack ends in its digest. */
const PLUGIN_FRAME = /\?[0-9a-f]{16}:\d+/;

/** Runs a command line. Exit code 1 is left to a failed gate, so nothing may end the process in Node's own way. */
export async function main(args: readonly string[]): Promise<void> {
  const unfinished = (): void => {
    process.exitCode = report(
      new InputError('the run ended early: a plugin called process.exit(), or returned a promise that never settles'),
    );
  };
  process.once('exit', unfinished);
  process.on('uncaughtException', (error) => process.off('exit', unfinished).exit(report(error)));
  // Notes that nobody reads any more must not end the run.
  process.stderr.on('error', () => undefined);
  // Standard output holds the result alone, whatever a plugin logs.
  globalThis.console = new Console(process.stderr);
  setInterval(() => limitHeapGrowthAbove(LARGE_HEAP), 500).unref();
  try {
    await buildProgram().parseAsync(args, { from: 'user' });
    showNotes();
  } catch (error) {
    process.exitCode = report(error);
  }
  process.off('exit', unfinished);
  // A timer or a connection that a plugin left open must not keep the job waiting.
  setTimeout(() => process.exit(), 1000).unref();
}

/** Says what went wrong, after any notes that may explain it, and gives the exit code. */
function report(error: unknown): number {
  showNotes();
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (error instanceof Interrupted) {
    tell('error', error.message);
    return error.exitCode;
  }
  if (error instanceof Error && !(error instanceof DialevalError) && PLUGIN_FRAME.test(error.stack ?? '')) {
    return report(
      new InputError(`a plugin threw "${error.message}"${placeInPlugin(error)} (is an await missing in it?)`),
    );
  }
  const exitCode =
    error instanceof DialevalError ? error.exitCode : error instanceof Error && 'syscall' in error ? 3 : 4;
  tell(
    'error',
    exitCode === 4 ? `this is a bug in dialeval; please report it.\n${(error as Error).stack}` : messageOf(error),
  );
  return exitCode;
}
