import { InputError } from '../../errors.js';
import type { LocatedRecord } from '../containers/container.js';
import type { Json } from './literals.js';
import { ALL_ROLES, CALL_ROLES, isCallRole, isRole, plainName, quoted, type Role, ROLES } from './names.js';
import type { FileNotes } from '../notes.js';
import type { ReadOptions } from '../options.js';

/** The columns that a format reads under names of its own, as plain names. The first that is there counts, and no other. */
export interface ColumnNames extends Partial<Record<Role, readonly string[]>> {
  /** Columns that stand for one such as `signal.er`. */
  grouped?: ReadonlyMap<string, string>;
  /** Columns that each hold a rating under their own name. */
  rated?: readonly string[];
}

/** Columns that each hold one entry of a map, as `rating.empathy` does of `ratings`. */
export type Group = 'ratings' | 'dialog_ratings' | 'signals' | 'reference_signals' | 'meta';

/** What the columns of a row are, by their names in the file. */
export interface Columns {
  readonly of: Partial<Record<Role, string>>;
  /** `reference_1`, `reference_2` and so on. */
  readonly moreReferences: readonly string[];
  readonly groups: Record<Group, [name: string, column: string][]>;
  readonly details: Partial<Record<keyof typeof DETAILS, string>>;
}

/** Columns of metadata that also help to read a log. The first name that is there counts. */
const DETAILS = {
  model: ['model', 'model_name', 'generator'],
  session: ['session_id', 'sessionid', 'thread_id', 'threadid', 'chat_id'],
  time: ['timestamp', 'start_time', 'starttime', 'created_at', 'created'],
  status: ['status', 'status_code', 'statuscode', 'http_status'],
  usage: ['usage', 'usage_metadata', 'token_usage'],
};

const ROW_ROLES = ALL_ROLES.filter((role) => role !== 'speaker' && role !== 'text');
/** Beside one of these, `response` is as likely to be the gold text as the system's. */
export const RIVALS_OF_RESPONSE = ['generation', 'prediction'];
const GROUPED = /^\s*(?:((?:dialog[_ ])?rating|(?:reference[_ ])?signal)s?|meta|metadata)\.(.+)$/i;
const NUMBERED = /^(\D+?)_?\d+$/;

/** Works out what each column is, once for each set of names that a file's rows have. */
export class ColumnFinder {
  private readonly mapped: Map<Role, string>;
  private readonly known = new Map<string, Columns>();
  private latest: { names: string[]; columns: Columns } | undefined;

  constructor(
    private readonly options: ReadOptions,
    private readonly notes: FileNotes,
    private readonly ownNames: ColumnNames = {},
    private readonly roles: readonly Role[] = ROW_ROLES,
  ) {
    this.mapped = parseMap(options.map);
  }

  columns(fields: Json): Columns {
    const names = Object.keys(fields);
    const { latest } = this;
    if (names.length === latest?.names.length && names.every((name, place) => name === latest.names[place])) {
      return latest.columns;
    }
    const key = JSON.stringify(names);
    const columns = this.known.get(key) ?? this.assign(names);
    this.known.set(key, columns);
    this.latest = { names, columns };
    return columns;
  }

  private assign(names: readonly string[]): Columns {
    const free = new Set(names);
    const take = (wanted: string): string | undefined => {
      const column = free.has(wanted) ? wanted : [...free].find((name) => plainName(name) === plainName(wanted));
      if (column !== undefined) free.delete(column);
      return column;
    };
    const of: Columns['of'] = {};
    const groups: Columns['groups'] = { ratings: [], dialog_ratings: [], signals: [], reference_signals: [], meta: [] };

    for (const role of this.roles) if (this.mapped.get(role)) of[role] = take(this.mapped.get(role) as string);
    const rated = { ratings: this.options.ratingColumns, dialog_ratings: this.options.dialogRatingColumns };
    for (const group of ['ratings', 'dialog_ratings'] as const) {
      for (const name of rated[group] ?? []) {
        const column = take(name);
        if (column !== undefined) groups[group].push([GROUPED.exec(name)?.[2] ?? name, column]);
      }
    }
    const isMappedInRatingsAlone = (role: Role): boolean =>
      of[role] === undefined && !!this.options.columnsOfRatings?.has(plainName(this.mapped.get(role) as string));
    const open = this.roles.filter((role) => !this.mapped.has(role) || isMappedInRatingsAlone(role));
    for (const role of open) for (const name of this.ownNames[role] ?? []) of[role] ??= take(name);
    const first = (wanted: readonly string[]): string | undefined =>
      wanted.flatMap((each) => [...free].filter((name) => plainName(name) === each)).at(0);
    for (const role of open.filter((each) => !this.ownNames[each])) {
      of[role] = isCallRole(role) ? first([role, ...CALL_ROLES[role]]) : this.usualColumn(role, free);
    }
    const details = Object.fromEntries(Object.entries(DETAILS).map(([name, wanted]) => [name, first(wanted)]));
    const moreReferences = open.includes('reference') ? numberedReferences(free, of.reference) : [];
    if (of.reference !== undefined && moreReferences.length > 0)
      this.notes.once(`read as references: ${quoted([of.reference, ...moreReferences])}`);

    for (const column of free) {
      const [, prefix, name] = GROUPED.exec(this.ownNames.grouped?.get(plainName(column)) ?? column) ?? [];
      const isRated = this.ownNames.rated?.includes(plainName(column));
      const group = prefix ? (`${plainName(prefix)}s` as Group) : isRated ? 'ratings' : 'meta';
      groups[group].push([(name ?? column).trim(), column]);
    }
    const inferred = open.filter(
      (role) => !this.ownNames[role] && !isCallRole(role) && plainName(of[role] ?? role) !== role,
    );
    if (inferred.length > 0)
      this.notes.once(`read with ${inferred.map((role) => `--map ${role}=${of[role]}`).join(' ')}`);
    return { of, moreReferences, groups, details };
  }

  /** dialeval's own name, or else the one usual name that is there. */
  private usualColumn(role: keyof typeof ROLES, free: Set<string>): string | undefined {
    const named = (wanted: readonly string[]): string[] => [...free].filter((name) => wanted.includes(plainName(name)));
    const own = role !== 'response' && free.has(role) ? [role] : named([role]);
    const usual = named(ROLES[role]);
    const candidates = own.length === 0 ? usual : role === 'response' ? [...own, ...named(RIVALS_OF_RESPONSE)] : own;
    const [prompt, history] = [named(['prompt']), candidates.filter((name) => plainName(name) !== 'prompt')];
    if (role === 'context' && own.length === 0 && prompt.length === 1 && history.length === 1) {
      throw new InputError(
        `${quoted(candidates, ' and ')} could each be the context: if one follows the other, use --map context=${history[0]} --map request=${prompt[0]}`,
      );
    }
    if (candidates.length > 1) {
      const reference =
        role === 'response' && own.length === 1 ? ` (with --map reference=${own[0]}, if that is the gold text)` : '';
      throw new InputError(
        `${quoted(candidates, ' and ')} could each be the ${role}: choose one, as in --map ${role}=${candidates[1]}${reference}`,
      );
    }
    const column = candidates.at(0);
    if (column === undefined) return undefined;
    free.delete(column);
    if (role === 'response' && own.length > 0 && usual.length > 0) {
      this.notes.once(
        `${quoted([column])} is scored, not ${quoted(usual)}: if it is the gold text, use --map response=${usual[0]}`,
      );
    }
    if ((role === 'context' || role === 'reference') && own.length > 0 && usual.length > 0) {
      this.notes.once(
        `${quoted([column])} is the ${role}, not ${quoted(usual)}: for that, use --map ${role}=${usual[0]}`,
      );
    }
    return column;
  }
}

function numberedReferences(free: Set<string>, main = 'reference'): string[] {
  const stems = new Set<string | undefined>(['ref', 'reference', plainName(main)]);
  const columns = [...free].filter((name) => stems.has(NUMBERED.exec(plainName(name))?.[1]));
  for (const column of columns) free.delete(column);
  return columns.sort((a, b) => plainName(a).localeCompare(plainName(b), 'en', { numeric: true }));
}

export function parseMap(entries: readonly string[] = []): Map<Role, string> {
  const mapped = new Map<Role, string>();
  for (const entry of entries) {
    const [, name = '', column] = /^([^=]*)=(.*)$/s.exec(entry) ?? [];
    const role = plainName(name);
    if (!isRole(role)) {
      throw new InputError(`--map ${entry}: write ROLE=COLUMN, where ROLE is one of ${ALL_ROLES.join(', ')}`);
    }
    if (mapped.has(role)) throw new InputError(`--map names two columns for ${role}: keep one`);
    mapped.set(role, column.trim());
  }
  return mapped;
}

/** The entries of `--map` that hold for a file of references or ratings too, since it has their columns. */
export function mapFor(records: readonly LocatedRecord[], map: readonly string[] | undefined): string[] {
  const has = (column: string): boolean =>
    records.some(({ fields }) => Object.keys(fields).some((name) => plainName(name) === plainName(column)));
  return [...parseMap(map)].filter(([, column]) => column && has(column)).map((entry) => entry.join('='));
}

/** The columns that the options name. */
export function namedColumns({ map, ratingColumns = [], dialogRatingColumns = [] }: ReadOptions): string[] {
  return [...parseMap(map).values(), ...ratingColumns, ...dialogRatingColumns].filter(Boolean);
}
