import { InputError } from '../../errors.js';
import type { Predictions } from '../../hierarchy/levels.js';
import type { Annotations, DialogRow, Message, Row, Said, TurnRow } from '../../hierarchy/rows.js';
import { ColumnFinder, type Columns, parseMap, type ColumnNames, RIVALS_OF_RESPONSE } from '../fields/columns.js';
import type { LocatedRecord } from '../containers/container.js';
import { EmptyKeys } from './empty-keys.js';
import type { InputFile } from './layout.js';
import { isObject, type Json } from '../fields/literals.js';
import { locate } from '../located.js';
import { MessageReader, metaOf } from '../fields/messages.js';
import { plainName, quoted, type Role } from '../fields/names.js';
import { predictionsOf } from '../fields/predictions.js';
import { idOf, isAbsent, numberOf, textOf, turnNumberOf, Values, wrongType } from '../fields/values.js';

const LIKELY_RESPONSE = /reply|answer|resp|text|utter|gen|pred|out|hyp|cand/i;

const PROMPT = /^you(\s+are|['’]re)\s|^\S+(\s+\S+){11}/i;

/** Reads rows in dialeval's two shapes. Other layouts give it their names for the columns. */
export class RowReader {
  readonly values: Values;
  private readonly finder: ColumnFinder;
  private readonly messages: MessageReader;
  private readonly emptyKeys = new EmptyKeys();
  /** The first lines whose messages end with the partner's, with a response field beside them and without. */
  private readonly awaiting: { answered?: number; unanswered?: number } = {};

  constructor(
    private readonly input: InputFile,
    ownNames?: ColumnNames,
    roles?: readonly Role[],
  ) {
    const { options, notes, cells } = input;
    this.values = new Values(cells, notes);
    this.finder = new ColumnFinder(options, notes, ownNames, roles);
    this.messages = new MessageReader(options.agentSpeaker, notes);
  }

  columns(fields: Json): Columns {
    return this.finder.find(fields);
  }

  take(record: LocatedRecord): Row {
    const row = this.row(record);
    if (this.input.cells) this.emptyKeys.check(row, record.line);
    return row;
  }

  /** Refuses a file in which a later row showed that an earlier one lacks something. */
  finish(): [] {
    const { path: file } = this.input;
    const { answered, unanswered: line } = this.awaiting;
    if (answered !== undefined && line !== undefined) throw locate(unanswered(answered), { file, line });
    this.emptyKeys.finish(file);
    return [];
  }

  private row({ line, fields }: LocatedRecord): Row {
    const columns = this.columns(fields);
    const { of } = columns;
    const listed = of.messages ?? (Array.isArray(fields[of.dialog ?? '']) ? of.dialog : undefined);
    const items = listed === undefined ? undefined : this.values.list(fields[listed], listed);
    if (listed === undefined || items === undefined)
      return this.turnRow(line, fields, columns, this.context(fields, columns));

    const own = listed === of.dialog ? { ...columns, of: { ...of, dialog: undefined } } : columns;
    const messages = this.messages.messages(items, listed);
    const response = of.response === undefined ? undefined : fields[of.response];
    if (messages.at(-1)?.speaker !== 'agent') {
      if (of.response !== undefined) {
        this.awaiting.answered ??= line;
        return this.turnRow(line, fields, own, messages);
      }
      if (this.awaiting.answered !== undefined) throw unanswered(this.awaiting.answered);
      this.awaiting.unanswered ??= line;
    } else if (!isAbsent(response) && (response !== '' || !this.input.cells)) {
      if (['response', ...RIVALS_OF_RESPONSE].includes(plainName(of.response ?? '')) || this.isMapped('response')) {
        const both = quoted([of.response ?? '', listed], ' and the last of ');
        throw new InputError(
          `${both} could each be the response: remove one, or ignore the first with --map response=`,
        );
      }
      this.input.notes.once(`the agent's ${quoted([listed])} are scored, not ${quoted([of.response ?? ''])}`);
    }
    return this.dialogRow(line, fields, own, messages);
  }

  context(fields: Json, { of }: Columns): Said[] | undefined {
    if (of.context === undefined) return undefined;
    const items = this.values.list(fields[of.context], of.context);
    return items && this.messages.context(items, of.context);
  }

  id(fields: Json, { of }: Columns, role: Role): string | undefined {
    const column = of[role];
    return column === undefined ? undefined : idOf(fields[column], column);
  }

  references(fields: Json, { of, moreReferences }: Columns): string[] | undefined {
    const columns = of.reference === undefined ? moreReferences : [of.reference, ...moreReferences];
    if (columns.length === 0) return undefined;
    if (this.input.cells && columns.every((column) => fields[column] === '')) {
      this.input.notes.count('rows with an empty reference cell, read as having no reference');
    }
    return columns.flatMap((column) => this.values.references(fields[column], column) ?? []);
  }

  meta(fields: Json, { groups }: Columns): Json | undefined {
    if (groups.meta.length === 0) return undefined;
    const entries = groups.meta.map(([name, column]) => [name, this.values.meta(fields[column])] as const);
    return metaOf(entries.filter(([, value]) => !isAbsent(value)));
  }

  annotations(fields: Json, columns: Columns): Annotations {
    return {
      references: this.references(fields, columns),
      ratings: this.values.ratings(fields, columns.of.ratings, columns.groups.ratings),
      meta: this.meta(fields, columns),
      signals: this.signals(fields, columns, 'signals'),
      referenceSignals: this.signals(fields, columns, 'reference_signals'),
    };
  }

  private turnRow(line: number, fields: Json, columns: Columns, context: Said[] | undefined): TurnRow {
    const { of, groups } = columns;
    if (of.response === undefined || isAbsent(fields[of.response])) throw missingResponse(fields, columns);
    if (this.input.format === 'xlsx' && fields[of.response] === '') {
      this.input.notes.count('blank responses, which may be error cells or formulas that were never computed');
    }
    const { references, ratings, meta, signals, referenceSignals } = this.annotations(fields, columns);
    return {
      line,
      system: this.id(fields, columns, 'system'),
      agent: this.id(fields, columns, 'agent'),
      dialog: this.id(fields, columns, 'dialog'),
      id: this.id(fields, columns, 'id'),
      turn: of.turn === undefined ? undefined : turnNumberOf(fields[of.turn], of.turn),
      context,
      response: textOf(fields[of.response], of.response),
      references,
      ratings,
      dialogRatings: this.values.ratings(fields, of.dialog_ratings, groups.dialog_ratings),
      meta,
      signals,
      referenceSignals,
    };
  }

  private dialogRow(line: number, fields: Json, columns: Columns, messages: Message[]): DialogRow {
    const { of, groups } = columns;
    const last = messages.findLast(({ speaker }) => speaker === 'agent');
    if (!last) throw new InputError('no message is from the agent: name its role with --agent-speaker');
    const { references, ratings, meta, signals, referenceSignals } = this.annotations(fields, columns);
    if (references?.length && messages.at(-1) !== last) {
      throw new InputError(
        'the reference follows a message that has no answer: add "response", or move it into a message',
      );
    }
    if (references?.length && !last.references) last.references = references;
    last.signals ??= signals;
    last.referenceSignals ??= referenceSignals;
    const dialogRatings = this.values.ratings(fields, of.dialog_ratings, groups.dialog_ratings);
    const unused = (['context', 'turn'] as const)
      .flatMap((role) => of[role] ?? [])
      .filter((name) => !isAbsent(fields[name]));
    const row: DialogRow = {
      line,
      system: this.id(fields, columns, 'system'),
      agent: this.id(fields, columns, 'agent'),
      dialog: this.id(fields, columns, 'dialog'),
      id: this.id(fields, columns, 'id'),
      messages,
      dialogRatings: (ratings ?? dialogRatings) && { ...ratings, ...dialogRatings },
      meta: unused.length ? { ...Object.fromEntries(unused.map((name) => [name, fields[name]])), ...meta } : meta,
    };
    return this.isPrompt(row.system) ? this.withoutPrompt(row, fields) : row;
  }

  /** ShareGPT and Anthropic logs keep the system prompt in a field `system`. */
  private isPrompt(system: string | undefined): boolean {
    return system !== undefined && PROMPT.test(system) && !this.isMapped('system');
  }

  private withoutPrompt(row: DialogRow, fields: Json): DialogRow {
    this.input.notes.count('rows whose "system" was read as a prompt (if it is a name, use --map system=system)');
    return { ...row, system: idOf(fields.model, 'model'), meta: { system_prompt: row.system, ...row.meta } };
  }

  private isMapped(role: Role): boolean {
    return Boolean(parseMap(this.input.options.map).get(role));
  }

  private signals(
    fields: Json,
    { of, groups }: Columns,
    role: 'signals' | 'reference_signals',
  ): Predictions | undefined {
    const all = of[role];
    if (all === undefined && groups[role].length === 0) return undefined;
    const inner = all === undefined ? [] : Object.entries(this.values.object(fields[all], all) ?? {});
    return predictionsOf([...inner, ...groups[role].map(([name, column]) => [name, fields[column]] as const)]);
  }
}

function unanswered(answeredLine: number): InputError {
  return new InputError(
    `the messages end with the partner's, and the response that line ${answeredLine} has is missing here: add it, or "" for a blank one`,
  );
}

function missingResponse(fields: Json, { of, groups }: Columns): InputError {
  if (of.response !== undefined) {
    return new InputError(
      `${quoted([of.response])} is null: write "" for a blank response, or leave the row out with --skip-invalid`,
    );
  }
  if (of.messages !== undefined) return wrongType(of.messages, 'a list of messages', fields[of.messages]);
  const names = Object.keys(fields);
  if (names.length === 2 && names.some((name) => plainName(name) === 'score')) {
    return new InputError('this is a file of scores, with no "response": give it to correlate as --scores');
  }
  const chat = names.find((name) =>
    [fields[name]].flat().some((item) => isObject(item) && ('role' in item || 'from' in item)),
  );
  if (chat !== undefined && chat !== of.context) {
    return new InputError(`"response" is missing (found ${quoted([chat])}: try --map messages=${chat})`);
  }
  const texts = groups.meta
    .map(([, column]) => column)
    .filter((column) => typeof fields[column] === 'string' && numberOf(fields[column]) === undefined);
  const likely = texts.find((column) => LIKELY_RESPONSE.test(column)) ?? texts.at(-1);
  if (likely === undefined)
    return new InputError(`"response" is missing (found ${quoted(names) || 'no fields'}): add it`);
  return new InputError(`"response" is missing (found ${quoted(texts)}: try --map response=${likely})`);
}
