import { InputError } from '../../errors.js';
import { type Fields, locationOf, type Turn } from '../../hierarchy/levels.js';
import type { Said } from '../../hierarchy/rows.js';
import { plainName, quoted } from '../fields/names.js';
import { numberOf } from '../fields/values.js';

interface SideRow {
  readonly line: number;
  readonly context: readonly Said[] | undefined;
  readonly meta: Fields<unknown> | undefined;
}

/**
 * Gives a check of a turn against the row that order alone pairs it with. Columns that both have must agree. A context
 * may be spelt differently, but must not be another row's.
 */
export function checkOrder(rows: readonly SideRow[], path: string): (turn: Turn, row: SideRow) => void {
  const prompts = new Set(rows.map(({ context }) => context?.at(-1)?.text));
  return (turn, { line, context, meta }) => {
    const refuse = (difference: string, remedy: string): never => {
      const problem = `${path} has no "id", and its rows cannot be matched in order: ${difference} on its line ${line}`;
      throw new InputError(`${problem} (${remedy})`, locationOf(turn));
    };
    for (const [name, value] of Object.entries(meta ?? {})) {
      const own = Object.entries(turn.meta).find(([each]) => plainName(each) === plainName(name))?.[1];
      const [here, there] = [own, value].map(comparable);
      if (here === undefined || there === undefined || here === there) continue;
      refuse(
        `${quoted([name])} is ${quoted([here])} here, but ${quoted([there])}`,
        `if it is the key, use --map id=${name}; if not, rename it in one file`,
      );
    }
    const [own, given] = [turn.context?.text, context?.at(-1)?.text];
    if (own !== undefined && given !== undefined && own !== given && prompts.has(own))
      refuse(`the context ends with ${quoted([own])} here, but ${quoted([given])}`, 'give both files an "id"');
  };
}

/** A single value as any file type would give it. */
function comparable(value: unknown): string | undefined {
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (typeof value !== 'string') return undefined;
  const text = value.trim();
  if (/^(true|false)$/i.test(text)) return text.toLowerCase();
  return /^\d+$/.test(text) ? text.replace(/^0+\B/, '') : String(numberOf(text) ?? text) || undefined;
}
