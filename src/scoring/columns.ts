import type { Reason } from '../metrics/metric.js';

/** Why turns add no statistics, as one byte per turn. */
export class ReasonColumn {
  private readonly names: Reason[] = [];
  private readonly codes: Uint8Array;

  constructor(turns: number) {
    this.codes = new Uint8Array(turns);
  }

  set(turn: number, reason: Reason): void {
    this.codes[turn] = this.names.indexOf(reason) + 1 || this.names.push(reason);
  }

  get(turn: number): Reason | undefined {
    const code = this.codes[turn];
    return code ? this.names[code - 1] : undefined;
  }
}

/** Each turn's sums, a column per sum. Most sums are small counts, so a column is narrow until a value needs more. */
export class SumColumns {
  readonly reasons: ReasonColumn;
  private readonly columns: (Uint16Array | Float64Array)[] = [];

  constructor(private readonly turns: number) {
    this.reasons = new ReasonColumn(turns);
  }

  /** The number of sums; 0 if no turn has any. */
  get width(): number {
    return this.columns.length;
  }

  set(turn: number, sums: ArrayLike<number>): void {
    for (let slot = 0; slot < sums.length; slot++) {
      const value = sums[slot];
      this.columns[slot] ??= new Uint16Array(this.turns);
      if ((value & 0xffff) !== value && this.columns[slot] instanceof Uint16Array) {
        this.columns[slot] = Float64Array.from(this.columns[slot]);
      }
      this.columns[slot][turn] = value;
    }
  }

  /** Adds a turn's sums to `total`, from `offset` on. A turn with a reason adds zeros. */
  addTo(total: Float64Array, turn: number, offset = 0): void {
    for (let slot = 0; slot < this.columns.length; slot++) total[offset + slot] += this.columns[slot][turn];
  }

  get(turn: number): Float64Array {
    const sums = new Float64Array(this.width);
    this.addTo(sums, turn);
    return sums;
  }
}

const MOST_RECURRING = 1 << 16;

/** Each turn's items, as numbers that stand for entries of one shared vocabulary. */
export class CountColumns {
  readonly reasons: ReasonColumn;
  readonly vocabulary: string[] = [];
  private readonly ids = new Map<string, number>();
  /** Items that recur. Among millions of rare ones, a look-up would wait for memory. */
  private readonly recurring = new Map<string, number>();
  private readonly starts: Uint32Array;
  private readonly ends: Uint32Array;
  private items = new Uint32Array(1024);
  private used = 0;

  constructor(turns: number) {
    this.reasons = new ReasonColumn(turns);
    this.starts = new Uint32Array(turns);
    this.ends = new Uint32Array(turns);
  }

  set(turn: number, items: readonly string[]): void {
    if (this.used + items.length > this.items.length) {
      const grown = new Uint32Array(Math.ceil(1.5 * (this.used + items.length)));
      grown.set(this.items);
      this.items = grown;
    }
    this.starts[turn] = this.used;
    for (const item of items) this.items[this.used++] = this.recurring.get(item) ?? this.idOf(item);
    this.ends[turn] = this.used;
  }

  private idOf(item: string): number {
    let id = this.ids.get(item);
    if (id === undefined) {
      this.ids.set(item, (id = this.vocabulary.push(item) - 1));
    } else {
      if (this.recurring.size === MOST_RECURRING) this.recurring.clear();
      this.recurring.set(this.vocabulary[id], id);
    }
    return id;
  }

  /** An item's index in the vocabulary. */
  find(item: string): number | undefined {
    return this.ids.get(item);
  }

  /** A turn's items, as indices into the vocabulary, with repeats. */
  idsOf(turn: number): Uint32Array {
    return this.items.subarray(this.starts[turn], this.ends[turn]);
  }

  get(turn: number): string[] {
    return Array.from(this.idsOf(turn), (id) => this.vocabulary[id]);
  }
}
