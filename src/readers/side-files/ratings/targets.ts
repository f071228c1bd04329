/** Finds what a row of ratings is about. */
import { InputError } from '../../../errors.js';
import { isDialogItem, isItem, itemsOf } from '../../../hierarchy/items.js';
import type { Rated } from '../../../hierarchy/judgments.js';
import type { Corpus, Dialog, Source, Turn } from '../../../hierarchy/levels.js';
import { groupBy } from '../../../hierarchy/units.js';
import { quoted } from '../../fields/names.js';

/** The turns that ratings are joined to, which may come from several runs. */
export type Responses = Pick<Corpus, 'turns'>;

export interface Key {
  system?: string;
  agent?: string;
  dialog?: string;
  turn?: number;
  id?: string;
  item?: string;
  /** The text that was rated, where the row repeats it. */
  response?: string;
}

export interface Targets {
  find(key: Key): Rated | undefined;
  /** Says why no row may have matched, of which this one is the first. */
  mismatch?(key: Key): string;
}

export const dialogAround = (target: Turn | Dialog): Dialog => ('dialog' in target ? target.dialog : target);

const NO_KEY = 'this row needs an "item" or an "id", or a "dialog" and perhaps a "turn" (try --map id=COLUMN)';

/** Finds a study's `item`, a turn by `id` or by `dialog` and `turn`, or else a dialog. */
export class CorpusTargets implements Targets {
  private readonly byId: Map<string | undefined, Turn[]>;
  private readonly byName: Map<string, Dialog[]>;
  private byItem: Map<string, Turn | Dialog> | undefined;
  /** Files whose rows are whole dialogs, so that an id names a dialog, even one of a single turn. */
  private readonly chatFiles: Set<Source>;

  constructor(private readonly corpus: Responses) {
    const { turns } = corpus;
    const sharesId = (turn: Turn): boolean =>
      turn.id !== undefined && turn === turn.dialog.turns[1] && turn.id === turn.dialog.turns[0].id;
    this.chatFiles = new Set(turns.filter(sharesId).map(({ source }) => source));
    this.byId = groupBy(turns, (turn) => turn.id);
    this.byName = groupBy(new Set(turns.map((turn) => turn.dialog)), (dialog) => dialog.name);
  }

  find({ item, ...key }: Key): Turn | Dialog | undefined {
    if (item === undefined || !isItem(item))
      return this.findNamed({ ...key, id: key.id ?? (key.dialog ? undefined : item) });
    this.byItem ??= new Map(Array.from(itemsOf(this.corpus.turns), ([target, name]) => [name, target]));
    return this.byItem.get(item);
  }

  mismatch({ item = '' }: Key): string {
    if (isItem(item))
      return 'no row matches the input: an "item" is a digest of a system\'s name, an id and a response, so give the input that the study was drawn from, under the same names';
    const { dialog, id, number } = this.corpus.turns[0];
    const place = id === undefined ? `dialog ${quoted([dialog.name])}, turn ${number}` : `id ${quoted([id])}`;
    return `no row matches the input, whose first turn is system ${quoted([dialog.agent.system.name])}, ${place}`;
  }

  private findNamed({ system, agent, dialog, turn, id }: Key): Turn | Dialog | undefined {
    const name = dialog ?? id;
    if (name === undefined) throw new InputError(NO_KEY);
    const isWanted = (target: Turn | Dialog): boolean => {
      const owner = dialogAround(target).agent;
      return (system ?? owner.system.name) === owner.system.name && (agent ?? owner.name) === owner.name;
    };
    const dialogs = (this.byName.get(name) ?? []).filter(isWanted);
    const withId = id === undefined || turn !== undefined ? [] : (this.byId.get(id) ?? []).filter(isWanted);
    const inDialog = withId.filter((each) => (dialog ?? each.dialog.name) === each.dialog.name);
    let found = [...new Set(inDialog.map((each) => (this.chatFiles.has(each.source) ? each.dialog : each)))];
    if (turn !== undefined) found = dialogs.flatMap(({ turns }) => turns.filter(({ number }) => number === turn));
    else if (found.length === 0 && (id === undefined || dialog === undefined))
      found = dialogs.filter(({ named }) => named || id === undefined);
    if (found.length > 1) {
      throw new InputError(
        `${quoted([name])} is in ${found.length} places of the input: add a column "system", "agent" or "dialog"`,
      );
    }
    return found.at(0);
  }
}

/** For ratings that are read without their input: rows with the same key are about the same thing. */
export class KeyTargets implements Targets {
  private readonly known = new Map<string, Rated>();
  private readonly responses = new Map<Rated, string>();

  find({ system, agent, dialog, turn, id, item, response }: Key): Rated {
    const name = item ?? id;
    if ((name ?? dialog) === undefined) throw new InputError(NO_KEY);
    const whole = this.targetFor([system, agent, dialog ?? name], {});
    const isDialog = name === undefined ? turn === undefined : isDialogItem(name);
    if (isDialog) return whole;
    const target = this.targetFor([system, agent, dialog, turn, name], { dialog: whole });
    // A study's item stands for one response, whatever a spreadsheet has done to its text.
    if (response === undefined || isItem(name ?? '')) return target;
    if ((this.responses.get(target) ?? response) !== response) {
      throw new InputError(
        `an earlier row has another response for ${quoted([name ?? dialog!])} (add a column "system", or name it with --map system=COLUMN)`,
      );
    }
    this.responses.set(target, response);
    return target;
  }

  private targetFor(parts: unknown[], fresh: Rated): Rated {
    const key = JSON.stringify(parts);
    if (!this.known.has(key)) this.known.set(key, fresh);
    return this.known.get(key)!;
  }
}
