/** The file that `run` writes. It grows by whole dialogs, and a mark beside it says that the run has not ended. */
import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import type { PlayedRow } from '../bots/play.js';
import { EnvironmentError, InputError, messageOf } from '../errors.js';
import { isStream, writeOutput } from './write.js';

export const linesOf = (rows: readonly PlayedRow[]): string[] => rows.map((row) => `${JSON.stringify(row)}\n`);

export class RepliesFile {
  private readonly mark: string;

  /** `fingerprint` stands for the suite, the bot and the repeats. */
  constructor(
    private readonly path: string,
    private readonly fingerprint: string,
  ) {
    if (isStream(path))
      throw new InputError(`--out ${path} is not a file (name one, or leave --out off to print the rows)`);
    this.mark = `${path}.unfinished`;
  }

  /** The rows of an interrupted run. Those of a finished one are never taken, since the bot may have changed. */
  earlierRows(): PlayedRow[] {
    const text = existsSync(this.path) ? readFileSync(this.path, 'utf8') : '';
    const rows = text.split('\n').flatMap(playedRowIn);
    if (!existsSync(this.mark)) {
      if (rows.length > 0 || !text.trim()) return [];
      throw new InputError(
        `--out ${this.path} holds something that "run" did not write (name another file, or delete it)`,
      );
    }
    if (rows.length === 0 || readFileSync(this.mark, 'utf8').trim() === this.fingerprint) return rows;
    throw new InputError(
      `${this.path} holds an interrupted run of another suite, bot or number of repeats (delete it to start afresh, or name another file)`,
    );
  }

  begin(kept: readonly PlayedRow[]): void {
    writeOutput('--out', this.path, linesOf(kept));
    writeOutput('--out', this.mark, `${this.fingerprint}\n`);
  }

  add(rows: readonly PlayedRow[]): void {
    try {
      appendFileSync(this.path, linesOf(rows).join(''));
    } catch (error) {
      throw new EnvironmentError(`--out ${this.path} could not be written: ${messageOf(error)}`);
    }
  }

  /** Leaves exactly these rows, in their order. */
  finish(rows: readonly PlayedRow[]): void {
    writeOutput('--out', this.path, linesOf(rows));
    rmSync(this.mark, { force: true });
  }
}

/** A line that was torn, or that another program wrote, gives nothing. */
function playedRowIn(line: string): PlayedRow[] {
  try {
    const row = JSON.parse(line) as PlayedRow;
    return /^repeat-\d+$/.test(row.agent) ? [row] : [];
  } catch {
    return [];
  }
}
