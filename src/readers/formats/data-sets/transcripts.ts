/** The rated data sets whose context is one text with an utterance per line. Their dialogs stand alone, even where they begin alike. */
import { InputError } from '../../../errors.js';
import { joinRatings } from '../../../hierarchy/messages.js';
import type { LoggedCall, Place } from '../../call.js';
import type { ColumnNames } from '../../fields/columns.js';
import { decoded, isObject, type Json } from '../../fields/literals.js';
import { ROLES } from '../../fields/names.js';
import { textOf } from '../../fields/values.js';
import { type Format, type Gathered, hasAll, hasAny } from '../format.js';
import { RowAdapter } from '../rows/row-adapter.js';

const PREFIX = /^\s*(User|System):[ \t]?/i;
const DSTC9_DIMENSIONS = [
  ...['human_(overall)', 'overall', 'coherent', 'error_recovery', 'consistent', 'diverse', 'topic_depth'],
  ...['likeable', 'understanding', 'flexible', 'informative', 'inquisitive'],
];

const hasPrefix = (text: unknown): boolean => typeof text === 'string' && PREFIX.test(text);

/** The data sets of DSTC10's track 5. `dialogue_id` names the dialog, since submissions are joined on it. */
export const dstc10 = transcripts(
  'dstc10',
  (first) =>
    hasAll(first, 'dialogue_id') &&
    !hasAll(first, 'messages') &&
    (hasAny(first, ['dialog', 'dialogue'])
      ? Array.isArray(decoded(first.dialog ?? first.dialogue))
      : isObject(decoded(first.annotations))),
  { dialog: ['dialogue_id'], system: ['system', 'model', 'model_name'], messages: ['dialog', 'dialogue'] },
);

/** FED: rated turns and, where there is no `response`, rated dialogs. */
export const fed = transcripts('fed', (first) => hasPrefix(first.context) && hasAll(first, 'annotations'), {});

/** DSTC9's interactive track: a file per bot and a row per rater, so that rows with equal `context` are one dialog. */
export const dstc9: Format = {
  name: 'dstc9',
  recognises: (first) =>
    hasPrefix(first.context) && hasAny(first, DSTC9_DIMENSIONS) && !hasAny(first, ['response', ...ROLES.response]),
  start(file) {
    const rows = new RowAdapter(file, { rated: DSTC9_DIMENSIONS });
    const dialogs = new Map<string, { call: LoggedCall; records: number }>();
    return {
      take(fields, place) {
        const call = callOf(rows, fields, place, true);
        const key = JSON.stringify([call.system, fields[rows.columns(fields).of.context ?? '']]);
        const known = dialogs.get(key);
        if (known) known.call.dialogRatings = joinRatings(known.call.dialogRatings ?? {}, call.dialogRatings ?? {});
        dialogs.set(key, { call: known?.call ?? call, records: (known?.records ?? 0) + 1 });
        return [];
      },
      finish: () =>
        Array.from(dialogs.values(), ({ call, records }): Gathered => ({
          place: call.place,
          records,
          read: () => [call],
        })),
    };
  },
};

function transcripts(name: string, recognises: Format['recognises'], columns: ColumnNames): Format {
  return {
    name,
    recognises,
    start(file) {
      const rows = new RowAdapter(file, { ...columns, ratings: ['ratings', 'annotations'] });
      return { take: (fields, place) => [callOf(rows, fields, place, !columns.messages)] };
    },
  };
}

/** `mayBeWhole` says that a row with no response is a whole dialog. */
function callOf(rows: RowAdapter, given: Json, place: Place, mayBeWhole: boolean): LoggedCall {
  const { of } = rows.columns(given);
  const fields = { ...given };
  for (const column of [of.response, of.reference, of.messages])
    if (column) fields[column] = withoutPrefixes(fields[column]);
  const [column = '', response = ''] = [of.context, of.response];
  const context = fields[column];
  if (typeof context === 'string' && mayBeWhole && hasPrefix(context) && (given[response] ?? '') === '') {
    for (const name of [column, response]) delete fields[name];
    fields.messages = utterancesOf(context);
  } else if (typeof context === 'string') {
    fields[column] = hasPrefix(context) ? utterancesOf(context) : context.split(/\r?\n/).filter((text) => text.trim());
  }
  return Object.assign(rows.take(fields, place)[0], { joins: undefined });
}

function withoutPrefixes(value: unknown): unknown {
  if (Array.isArray(value))
    return value.map((item) =>
      isObject(item) ? { ...item, text: withoutPrefixes(item.text) } : withoutPrefixes(item),
    );
  return typeof value === 'string' ? value.replace(PREFIX, '') : value;
}

/** A line that starts with neither `User:` nor `System:` continues the one before. */
function utterancesOf(transcript: string): Json[] {
  const utterances: { role: string; content: string }[] = [];
  for (const line of transcript.trim().split(/\r?\n/)) {
    const prefix = PREFIX.exec(line)?.[1].toLowerCase();
    const [text, latest] = [textOf(line.replace(PREFIX, '').trim(), 'context'), utterances.at(-1)];
    if (prefix) utterances.push({ role: prefix === 'user' ? 'user' : 'assistant', content: text });
    else if (!latest) throw new InputError('"context" must start with "User:" or "System:"');
    else if (text) latest.content = latest.content ? `${latest.content} ${text}` : text;
  }
  return utterances;
}
