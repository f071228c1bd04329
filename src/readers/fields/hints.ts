import { InputError } from '../../errors.js';
import { replyIn } from '../providers/replies.js';
import { decoded, isObject, type Json } from './literals.js';
import { quoted, ROLES } from './names.js';
import { isAbsent } from './values.js';

const RESPONSE_WORD =
  /\b(reply|response|resp|answer|output|completion|generation|generated|pred|predicted|prediction|hyp|hypothesis|candidate|assistant|bot)\b/;
const REFERENCE_WORD =
  /\b(ref|refs|references?|gold|golden|targets?|expected|ideal|truths?|true|labels?|correct|chosen|solution|human|answers)\b/;
/** Words in the names of fields that hold no reply, however much prose they hold. */
const OTHER_WORD =
  /\b(ids?|name|title|type|status|error|url|path|time|date|version|model$|reason|reasoning|thinking|thought|explanation|comments?|notes?|description|scenario|category|topic|feedback|score|question|query|input|inputs|prompt|instructions?|system|user|request|contexts?|history|knowledge|passages?|documents?|doc|source|persona|metadata|preview|delta|chunk)\b/;
const DEEPEST = 5;

interface Leaf {
  readonly path: string;
  readonly value: unknown;
}

/** The error for a row with no response. It suggests only what cannot make an id, a status or the gold text be scored. */
export function missingResponse(fields: Json, taken: readonly (string | undefined)[]): InputError {
  const names = Object.keys(fields);
  const missing = (details: string): InputError => new InputError(`"response" is missing (found ${details}`);
  if (names.length === 2 && names.some((name) => /^\s*score\s*$/i.test(name))) {
    return new InputError('this is a file of scores, with no "response": give it to correlate as --scores');
  }
  const leaves = names.filter((name) => !taken.includes(name)).flatMap((name) => leavesOf(fields[name], name, 0));
  const lists = leaves.filter(({ path, value }) => Array.isArray(value) && !REFERENCE_WORD.test(wordsOf(path)));
  const rows = lists.filter(({ value }) => isRow((value as unknown[])[0])).map((list) => list.path);
  if (rows.length === 1) return missing(`${quoted(rows)}, a list of rows: try --rows ${inShell(rows[0])})`);
  if (rows.length > 1) return missing(`the lists of rows ${quoted(rows)}: --rows reads one of them)`);
  const path = likelyResponse(leaves.filter((leaf) => RESPONSE_WORD.test(wordsOf(leaf.path)) || isObject(leaf.value)));
  if (path !== undefined) {
    const caution = /(^|\.)answer$/i.test(path) ? ', unless that is the gold text' : '';
    return missing(`${quoted([path])}: try --map response=${inShell(path)}${caution})`);
  }
  const chat = lists.find(({ value }) => (value as unknown[]).some(isMessage));
  if (chat) return missing(`${quoted([chat.path])}: try --map messages=${inShell(chat.path)})`);
  return missing(`${quoted(names) || 'no fields'}): add it, or name the field that holds it with --map`);
}

/** The path of the one field inside a value that looks like the response. */
export function responseWithin(value: unknown, name: string): string | undefined {
  const path = likelyResponse(leavesOf(value, name, 0));
  return path && inShell(path);
}

function likelyResponse(leaves: readonly Leaf[]): string | undefined {
  const open = leaves.filter(({ path }) => !REFERENCE_WORD.test(wordsOf(path)) && !OTHER_WORD.test(wordsOf(path)));
  const named = open.filter(({ path }) => RESPONSE_WORD.test(wordsOf(path)));
  // Beside another name for a reply, even one that is null, `answer` is the gold text.
  const clearlyNamed = named.filter(
    ({ path, value }) => !/^answer$/i.test(path) && (isAbsent(value) || isProse(path, value)),
  );
  const candidates = [clearlyNamed, named, open].find((group) => group.length > 0) ?? [];
  const prose = candidates.filter(({ path, value }) => isProse(path, value));
  return prose.length === 1 ? prose[0].path : undefined;
}

/** A single word passes only in a field that is called a reply and nothing else. */
function isProse(path: string, value: unknown): boolean {
  if (typeof value !== 'string') return isObject(value);
  return (
    /\p{L}[\s,.!?]+\p{L}+[\s,.!?]|[。！？]/u.test(value) ||
    (/^(bot |model )?reply$/.test(wordsOf(path)) && /\p{L}/u.test(value))
  );
}

/** The values inside a value, by their paths. A provider's reply is one value; a list is one, and so is its first item. */
function leavesOf(given: unknown, path: string, depth: number): Leaf[] {
  const value = decoded(given);
  if (depth < DEEPEST && isObject(value)) {
    if (replyIn(value)?.choices[0].messages.length) return [{ path, value }];
    return Object.entries(value).flatMap(([name, item]) => leavesOf(item, `${path}.${name}`, depth + 1));
  }
  if (isObject(value)) return [];
  const isSingle = Array.isArray(value) && value.length === 1 && depth < DEEPEST && !isMessage(value[0]);
  return [{ path, value }, ...(isSingle ? leavesOf(value[0], `${path}[0]`, depth + 1) : [])];
}

function isRow(item: unknown): boolean {
  if (!isObject(item) || isMessage(item)) return false;
  const isReply = (name: string): boolean =>
    /^(response|messages|conversations|reply|answer)$/.test(name) ||
    (ROLES.response as readonly string[]).includes(name);
  return Object.keys(item).some(isReply) || replyIn(item)?.body !== undefined;
}

function isMessage(item: unknown): boolean {
  return isObject(item) && ('role' in item || 'from' in item);
}

function wordsOf(path: string): string {
  return path
    .replace(/(?<=\p{Ll})(?=\p{Lu})|[^\p{L}]+/gu, ' ')
    .toLowerCase()
    .trim();
}

function inShell(path: string): string {
  return /^[\p{L}\p{N}_.-]+$/u.test(path) ? path : `'${path}'`;
}
