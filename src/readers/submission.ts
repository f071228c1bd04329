/** The slips that are repaired in a submission to a shared task, where a team cannot be asked to mend its file. */
import { decoded, isObject, type Json } from './fields/literals.js';
import { isRole, plainName } from './fields/names.js';
import { isAbsent, nameOf } from './fields/values.js';
import type { InputFile } from './input-file.js';

/** The fields under which a team wraps all of its replies, often beside its name. */
const WRAPPER = /^(predictions|responses|replies|answers|outputs|results|data)$/;

/** The rows in a record of a shape that only a submission may have. Any other record gives `undefined`. */
export function submittedRows(record: Json, { options, cells, mapped, notes }: InputFile): Json[] | undefined {
  const ids = options.submissionIds;
  if (!ids) return undefined;
  const keys = Object.keys(record);
  const named = (pattern: RegExp): string | undefined => keys.find((key) => pattern.test(plainName(key)));
  const id = named(/^id$/);
  if (id !== undefined) {
    const reply = keys.length === 2 && !mapped.has('response') ? named(/^(reply|answer)$/) : undefined;
    if (reply === undefined) return undefined;
    notes.once(`read with --map response=${reply}`);
    return [{ id: record[id], response: record[reply] }];
  }
  if (cells) return undefined;

  const isId = (value: unknown): boolean => ids.has(nameOf(value) ?? '');
  const wrapper = named(WRAPPER);
  const inner = wrapper === undefined ? undefined : record[wrapper];
  if (Array.isArray(inner) && inner.every(isObject) && inner.some((row) => isId(row.id))) {
    notes.once(`read with --rows ${wrapper}`);
    return inner;
  }
  const byId = isObject(inner) ? inner : record;
  if (!Object.keys(byId).some(isId) || Object.keys(byId).some((key) => isRole(plainName(key)))) return undefined;
  notes.once('read as an object that gives the reply for each id');
  return Object.entries(byId).map(([id, value]) => (isObject(value) ? { ...value, id } : { id, response: value }));
}

/** A reply without the list of one around it. With `mayBeBlank`, `null` or an empty list is a blank. */
export function repairedReply(given: unknown, mayBeBlank: boolean, { cells, notes }: InputFile): unknown {
  const list = cells ? decoded(given) : given;
  const isWrapped = Array.isArray(list) && list.length <= 1 && (typeof list[0] === 'string' || isAbsent(list[0]));
  if (isWrapped) notes.count('replies that were taken out of a list of one');
  const reply: unknown = isWrapped ? list[0] : given;
  if (!isAbsent(reply) || !mayBeBlank) return reply;
  notes.count('replies that are null, and are scored as blank');
  return '';
}
