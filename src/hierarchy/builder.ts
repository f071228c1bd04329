import { describeLocation, InputError, type Location } from '../errors.js';
import {
  type Agent,
  contextOf,
  type Corpus,
  type Dialog,
  field,
  locationOf,
  type Ratings,
  type Source,
  type Speaker,
  type System,
  type Turn,
  turnsUpTo,
  type Utterance,
} from './levels.js';
import { joinAgentMessages, joinAgentUtterances } from './messages.js';
import type { Annotations, DialogRow, Row, Said, TurnRow } from './rows.js';
import { TextPool } from './text-pool.js';

type Draft<Final> = { -readonly [Key in keyof Final]: Final[Key] };
type DraftDialog = Draft<Dialog> & { turns: Turn[] };

interface AgentEntry {
  agent: Agent & { dialogs: DraftDialog[] };
  /** The dialogs that a later row can name. */
  named: Map<string, DraftDialog>;
}

interface SystemEntry {
  system: System & { agents: Agent[] };
  agents: Map<string, AgentEntry>;
}

// Shared by every turn that has none, which matters at a million turns.
const NO_FIELDS = Object.freeze({});
const NO_TEXTS: readonly string[] = Object.freeze([]);

const orNone = <Fields extends object>(fields: Fields | undefined): Fields =>
  fields && Object.keys(fields).length > 0 ? fields : (NO_FIELDS as Fields);

/** Arranges rows into systems, agents, dialogs and turns. A row that is refused leaves no trace. */
export class CorpusBuilder {
  private readonly systems = new Map<string, SystemEntry>();
  /** The turns so far, in the order of their rows. */
  readonly turns: Turn[] = [];
  private readonly sources = new Set<Source>();
  private readonly texts = new TextPool();

  /** With `dataSets`, each file stands alone: equal ids in two files are two dialogs, and no duplicate. */
  constructor(private readonly dataSets = false) {}

  add(row: Row, source: Source, rowNumber: number): void {
    const location = { file: source.path, line: row.line };
    const system = row.system ?? source.name;
    const agent = row.agent ?? system;
    const name = row.dialog ?? row.id;
    // A row number names a dialog only within its file.
    const key = name !== undefined && (this.dataSets || row.numbered) ? `${source.name}\0${name}` : name;
    const known = key === undefined ? undefined : this.systems.get(system)?.agents.get(agent)?.named.get(key);

    const open = (): DraftDialog => {
      const entry = this.agentEntry(system, agent);
      const dialog: DraftDialog = {
        agent: entry.agent,
        name: name ?? String(rowNumber),
        named: name !== undefined && !row.numbered,
        turns: [],
        closing: NO_TEXTS,
        ratings: orNone(row.dialogRatings),
      };
      entry.agent.dialogs.push(dialog);
      if (key !== undefined) entry.named.set(key, dialog);
      this.sources.add(source);
      return dialog;
    };

    if (known && !canContinue(known, row, source)) throw duplicate(known.turns[0], `dialog "${known.name}"`, location);
    if ('messages' in row) {
      const messages = joinAgentMessages(row.messages, location);
      this.addMessages(open(), { ...row, messages }, source);
    } else {
      this.addTurnRow(known ?? open(), row, source, location);
    }
  }

  /** `sources` names files that are part of the corpus even if none of their rows is. */
  finish(sources: readonly Source[] = []): Corpus {
    for (const { agents } of this.systems.values())
      for (const { agent } of agents.values()) separateNumbers(agent.dialogs);
    this.texts.clear();
    return {
      systems: Array.from(this.systems.values(), ({ system }) => system),
      turns: this.turns,
      sources: [...new Set([...sources, ...this.sources])],
    };
  }

  private addMessages(dialog: DraftDialog, row: DialogRow, source: Source): void {
    let context: Utterance | undefined;
    let sinceTurn: string[] = [];
    for (const message of row.messages) {
      if (message.speaker === 'agent') {
        const annotations = { ...message, meta: message.meta ? { ...row.meta, ...message.meta } : row.meta };
        dialog.turns.push(this.turn(dialog, dialog.turns.length + 1, context, message.text, annotations, row, source));
        sinceTurn = [];
      } else {
        sinceTurn.push(message.text);
      }
      context = this.utterance(message.speaker, message.text, context);
    }
    if (sinceTurn.length > 0) dialog.closing = sinceTurn;
  }

  private addTurnRow(dialog: DraftDialog, row: TurnRow, source: Source, location: Location): void {
    const number = row.turn ?? (dialog.turns.at(-1)?.number ?? 0) + 1;
    const place = turnsUpTo(dialog, number) - 1;
    const before = dialog.turns[place] as Turn | undefined;
    if (before?.number === number) throw duplicate(before, `turn ${number} of dialog "${dialog.name}"`, location);
    if (row.dialogRatings) dialog.ratings = agreedRatings(dialog, row.dialogRatings, location);
    if (row.closing?.length) dialog.closing = row.closing;

    const context = this.history(joinAgentUtterances(row.context ?? []), row.earlier, before);
    const turn = this.turn(dialog, number, context, row.response, row, row, source);
    if (dialog.turns.length === 0) dialog.turns = [turn];
    else dialog.turns.splice(place + 1, 0, turn);
  }

  /** Links a context onto `start`, reusing the earlier turn's utterances as far as they are the same. */
  private history(
    context: readonly Said[],
    start: Utterance | undefined,
    before: Turn | undefined,
  ): Utterance | undefined {
    const shared = before && !start && context.length > 0 ? contextOf(before) : [];
    let last = start;
    context.forEach(({ speaker, text }, place) => {
      const twin = shared.at(place);
      const same = twin && twin.previous === last && twin.speaker === speaker && twin.text === text;
      last = same ? twin : this.utterance(speaker, text, last);
    });
    return last;
  }

  private turn(
    dialog: Dialog,
    number: number,
    context: Utterance | undefined,
    response: string,
    { references, ratings, meta, call, signals, referenceSignals }: Annotations,
    { id, line }: Row,
    source: Source,
  ): Turn {
    const turn: Turn = {
      index: this.turns.length,
      dialog,
      number,
      id,
      context,
      response: this.texts.intern(response),
      references: references?.length ? references.map((text) => this.texts.intern(text)) : NO_TEXTS,
      ratings: orNone(ratings),
      meta: this.fieldsOf(meta),
      call: this.fieldsOf(call),
      signals,
      referenceSignals,
      source,
      line,
    };
    this.turns.push(turn);
    return turn;
  }

  private utterance(speaker: Speaker, text: string, previous: Utterance | undefined): Utterance {
    return { speaker, text: this.texts.intern(text), previous };
  }

  private fieldsOf<Fields extends object>(fields: Fields | undefined): Fields {
    const own = orNone(fields);
    return own === NO_FIELDS ? own : this.texts.internWithin(own);
  }

  private agentEntry(systemName: string, name: string): AgentEntry {
    let owner = this.systems.get(systemName);
    if (!owner) this.systems.set(systemName, (owner = { system: { name: systemName, agents: [] }, agents: new Map() }));
    let entry = owner.agents.get(name);
    if (!entry) {
      owner.agents.set(name, (entry = { agent: { system: owner.system, name, dialogs: [] }, named: new Map() }));
      owner.system.agents.push(entry.agent);
    }
    return entry;
  }
}

/** A turn as the row that builds it again. */
export function rowOf(turn: Turn): TurnRow {
  const { dialog, line, id, response, references, ratings, meta, call, signals, referenceSignals } = turn;
  const last = turn === dialog.turns.at(-1);
  return {
    system: dialog.agent.system.name,
    agent: dialog.agent.name,
    dialog: dialog.name,
    numbered: !dialog.named,
    turn: turn.number,
    dialogRatings: dialog.ratings,
    closing: last ? dialog.closing : undefined,
    earlier: turn.context,
    line,
    id,
    response,
    references,
    ratings,
    meta,
    call,
    signals,
    referenceSignals,
  };
}

/** Only a turn row that names its dialog continues one, and from another file only with its turn's number. */
function canContinue(dialog: Dialog, row: Row, source: Source): boolean {
  if ('messages' in row || row.dialog === undefined) return false;
  return row.turn !== undefined || dialog.turns[0].source === source;
}

function duplicate(first: Turn, what: string, location: Location): InputError {
  const orJoin = first.source.path === location.file ? '' : '; if one dialog goes on across the files, join them';
  return new InputError(
    `${what} of system "${first.dialog.agent.system.name}" is already at ${describeLocation(locationOf(first))} (remove one, or give each its own "system", "dialog" or "turn"${orJoin})`,
    location,
  );
}

function agreedRatings(dialog: Dialog, ratings: Ratings, location: Location): Ratings {
  if (ratings === dialog.ratings) return ratings;
  const given = Object.entries(ratings).filter(([name, values]) => {
    const earlier = field(dialog.ratings, name);
    if (earlier?.length && values.length > 0 && earlier.join() !== values.join()) {
      throw new InputError(
        `dialog "${dialog.name}" is rated ${values.join(', ')} for "${name}" here, but ${earlier.join(', ')} on an earlier row (give a dialog's ratings once, or the same on each row)`,
        location,
      );
    }
    return !earlier?.length;
  });
  return given.length > 0 ? { ...dialog.ratings, ...Object.fromEntries(given) } : dialog.ratings;
}

/** Row numbers repeat between files, and may equal a real id. Such a dialog also gets its file's name. */
function separateNumbers(dialogs: readonly DraftDialog[]): void {
  const [first] = dialogs;
  if (dialogs.every(({ named, turns }) => named === first.named && turns[0].source === first.turns[0].source)) return;
  const taken = new Set(dialogs.filter(({ named }) => named).map(({ name }) => name));
  for (const dialog of dialogs.filter(({ named }) => !named)) {
    while (taken.has(dialog.name)) dialog.name = `${dialog.turns[0].source.name}:${dialog.name}`;
    taken.add(dialog.name);
  }
}
