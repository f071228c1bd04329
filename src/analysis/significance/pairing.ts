import type { Dialog, Speaker, Turn, Utterance } from '../../hierarchy/levels.js';

export const PAIR_BY = ['auto', 'order'] as const;
export type PairBy = (typeof PAIR_BY)[number];

/** What joined the turns of two systems: `id`, `dialog` and `turn`, context and reference, or their order. */
export type Join = 'id' | 'dialog' | 'content' | 'order';

/** Turns of two systems that answer the same thing: `a[i]` and `b[i]`. */
export interface Pairing {
  by: Join | null;
  a: Turn[];
  b: Turn[];
  /** For each pair, a number below `dialogs` that the pairs of one dialog share. */
  dialogOf: Int32Array;
  dialogs: number;
  /** Set where ids were passed over, since they joined differing references. */
  clash?: boolean;
}

/** Places in the two lists of turns. */
interface Match {
  by: Join | null;
  a: number[];
  b: number[];
}

/** Turns that happen to pair are no fair sample of the rest, so a pairing has to hold this share to stand for all. */
export const ENOUGH_PAIRED = 0.9;

const NONE = -1;
const UNMATCHED: Match = { by: null, a: [], b: [] };

/** Pairs lists of turns. Each list's keys are made once, as numbers, so that thousands of pairings stay cheap. */
export class Pairer {
  private readonly numbers = new Map<string, number>();
  private readonly histories = new Map<Utterance, number>();
  private readonly columns = new Map<readonly Turn[], Map<string, Int32Array>>();
  /** By key, its place in the second list; all `NONE` between calls. */
  private places = new Int32Array(0);

  /** `speakers` are those whose words have to be the same for two contexts to be. */
  constructor(
    private readonly pairBy: PairBy,
    private readonly speakers: readonly Speaker[] = ['agent', 'partner'],
  ) {}

  pair(a: readonly Turn[], b: readonly Turn[]): Pairing {
    let best = UNMATCHED;
    let clash = false;
    for (const by of ['id', 'dialog', 'content'] as const) {
      const match = this.match(by, a, b);
      if (by !== 'content' && this.joinsDifferingReferences(match, a, b)) clash = true;
      else if (match.a.length > best.a.length) best = match;
      if (best.a.length >= ENOUGH_PAIRED * Math.max(a.length, b.length)) break;
    }
    if (this.pairBy === 'order' && a.length === b.length && best.a.length < a.length) {
      // Keys that pair most turns, and at other places, show that the order differs.
      const reordered = best.a.length >= a.length / 2 && best.a.some((place, pair) => place !== best.b[pair]);
      if (!reordered) best = { by: 'order', a: [...a.keys()], b: [...b.keys()] };
    }

    // Where only one side says which turns belong together, it is believed.
    const [ofA, ofB] = [this.dialogsOf(a, best.a), this.dialogsOf(b, best.b)];
    const turns = { a: best.a.map((place) => a[place]), b: best.b.map((place) => b[place]) };
    return { by: best.by, ...turns, ...(ofB.dialogs < ofA.dialogs ? ofB : ofA), clash };
  }

  private match(by: Exclude<Join, 'order'>, a: readonly Turn[], b: readonly Turn[]): Match {
    const [keysA, keysB] = [a, b].map((turns) => this.column(turns, by, () => this.keys(by, turns)));
    if (this.places.length < this.numbers.size) this.places = new Int32Array(2 * this.numbers.size).fill(NONE);
    const { places } = this;
    const match: Match = { by, a: [], b: [] };
    for (let place = 0; place < b.length; place++) if (keysB[place] !== NONE) places[keysB[place]] = place;
    for (let place = 0; place < a.length; place++) {
      if (keysA[place] === NONE || places[keysA[place]] === NONE) continue;
      match.a.push(place);
      match.b.push(places[keysA[place]]);
    }
    for (const key of keysB) if (key !== NONE) places[key] = NONE;
    return match;
  }

  /** Each turn's key; `NONE` where it has none, or shares it with another turn. */
  private keys(by: Exclude<Join, 'order'>, turns: readonly Turn[]): Int32Array {
    const keysOf = (parts: (turn: Turn) => unknown[] | false): Int32Array =>
      withoutRepeats(Int32Array.from(turns, (turn) => this.numberFor(parts(turn))));
    if (by === 'content') {
      return keysOf(
        ({ context, references }) => (!!context || references.length > 0) && [this.history(context), references],
      );
    }
    const idOf = ({ id, dialog, number }: Turn): unknown[] | false =>
      by === 'id' ? id !== undefined && [id] : dialog.named && [dialog.name, number];
    const plain = keysOf(idOf);
    if (turns.every((turn, place) => plain[place] !== NONE || !idOf(turn))) return plain;
    // Several agents of a system may answer the same items.
    const withAgent = keysOf((turn) => idOf(turn) && [idOf(turn), turn.dialog.agent.name]);
    return plain.map((key, place) => (key === NONE ? withAgent[place] : key));
  }

  private joinsDifferingReferences(match: Match, a: readonly Turn[], b: readonly Turn[]): boolean {
    if (match.a.length === 0) return false;
    const numberOf = ({ references }: Turn): number => this.numberFor(references.length > 0 && references.toSorted());
    const [ofA, ofB] = [a, b].map((turns) => this.column(turns, 'references', () => Int32Array.from(turns, numberOf)));
    return match.a.some((place, pair) => {
      const other = ofB[match.b[pair]];
      return ofA[place] !== other && ofA[place] !== NONE && other !== NONE;
    });
  }

  private dialogsOf(turns: readonly Turn[], places: readonly number[]): Pick<Pairing, 'dialogOf' | 'dialogs'> {
    const ofTurn = this.column(turns, 'dialogs', () => {
      const numbers = new Map<Dialog, number>();
      for (const { dialog } of turns) if (!numbers.has(dialog)) numbers.set(dialog, numbers.size);
      return Int32Array.from(turns, ({ dialog }) => numbers.get(dialog) ?? NONE);
    });
    const renumbered = new Int32Array(turns.length).fill(NONE);
    const dialogOf = new Int32Array(places.length);
    let dialogs = 0;
    places.forEach((place, pair) => {
      if (renumbered[ofTurn[place]] === NONE) renumbered[ofTurn[place]] = dialogs++;
      dialogOf[pair] = renumbered[ofTurn[place]];
    });
    return { dialogOf, dialogs };
  }

  /** A number for all that was said up to an utterance, built on that of the one before: long dialogs stay linear. */
  private history(last: Utterance | undefined): number {
    const unseen: Utterance[] = [];
    let said = last;
    for (; said && !this.histories.has(said); said = said.previous) unseen.push(said);
    let number = (said && this.histories.get(said)) ?? NONE;
    for (const next of unseen.reverse()) {
      number = this.numberFor([number, next.speaker, this.speakers.includes(next.speaker) && next.text]);
      this.histories.set(next, number);
    }
    return number;
  }

  private numberFor(parts: readonly unknown[] | false): number {
    if (!parts) return NONE;
    const key = JSON.stringify(parts);
    let number = this.numbers.get(key);
    if (number === undefined) this.numbers.set(key, (number = this.numbers.size));
    return number;
  }

  private column(turns: readonly Turn[], name: string, make: () => Int32Array): Int32Array {
    const columns = this.columns.get(turns) ?? new Map<string, Int32Array>();
    const column = columns.get(name) ?? make();
    this.columns.set(turns, columns.set(name, column));
    return column;
  }
}

function withoutRepeats(keys: Int32Array): Int32Array {
  const repeated = new Set(keys.toSorted().filter((key, place, sorted) => key === sorted[place - 1]));
  return keys.map((key) => (repeated.has(key) ? NONE : key));
}
