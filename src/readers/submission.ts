/** The slips that are repaired in a submission to a shared task, where a team cannot be asked to mend its file. */
import { decoded, isObject, type Json } from './fields/literals.js';
import { isRole, plainName } from './fields/names.js';
import { idOf, isAbsent } from './fields/values.js';
import type { InputFile } from './input-file.js';

/** The rows of an object that has the test set's ids as its keys. Any other record gives `undefined`. */
export function rowsById(record: Json, { options, cells, notes }: InputFile): Json[] | undefined {
  const ids = options.submissionIds;
  if (!ids || cells) return undefined;
  const keys = Object.keys(record);
  if (keys.some((key) => isRole(plainName(key))) || !keys.some((key) => ids.has(idOf(key, 'id') ?? '')))
    return undefined;
  notes.once('read as an object that gives the reply for each id');
  return Object.entries(record).map(([id, value]) => (isObject(value) ? { ...value, id } : { id, response: value }));
}

/** A reply without the list of one around it. With `mayBeBlank`, `null` is a blank. */
export function repairedReply(given: unknown, mayBeBlank: boolean, { cells, notes }: InputFile): unknown {
  const list = cells ? decoded(given) : given;
  const isWrapped = Array.isArray(list) && list.length === 1 && (typeof list[0] === 'string' || isAbsent(list[0]));
  if (isWrapped) notes.count('replies that were taken out of a list of one');
  const reply: unknown = isWrapped ? list[0] : given;
  if (!isAbsent(reply) || !mayBeBlank) return reply;
  notes.count('replies that are null, and are scored as blank');
  return '';
}
