import { InputError } from '../../../errors.js';
import type { Keys } from '../../call.js';
import { locate } from '../../located.js';

const KEYS = ['system', 'agent', 'dialog'] as const;
type Key = (typeof KEYS)[number];

/**
 * Refuses a table that names a system, agent or dialog on only some rows, as merged cells do. The default name would
 * make up a unit of the other rows.
 */
export class EmptyKeys {
  /** The first lines on which each key is filled and empty. Agents are judged within their system. */
  private readonly seen = new Map<string, { key: Key; filled?: number; empty?: number }>();

  check(row: Keys, line: number): void {
    for (const key of KEYS) {
      const scope = key === 'agent' ? `agent ${row.system ?? ''}` : key;
      let lines = this.seen.get(scope);
      if (!lines) this.seen.set(scope, (lines = { key }));
      if (row[key] !== undefined) lines.filled ??= line;
      else if (lines.filled === undefined) lines.empty ??= line;
      else throw emptyKey(key, lines.filled);
    }
  }

  /** Refuses the empty cells that came before the first filled one. */
  finish(file: string): void {
    for (const { key, filled, empty } of this.seen.values()) {
      if (filled !== undefined && empty !== undefined) throw locate(emptyKey(key, filled), { file, line: empty });
    }
  }
}

function emptyKey(key: Key, filled: number): InputError {
  return new InputError(
    `the ${key} is empty here, but named on line ${filled}: fill it in on every row (merged cells cause this: unmerge them, or give pandas merge_cells=False)`,
  );
}
