import { mapTexts } from './call.js';

/** Shorter texts in metadata are mostly ids, which would only fill the pool. */
const LONG_TEXT = 48;
const FIRST_SLOTS = 1024;

const isShort = (value: unknown): boolean =>
  typeof value === 'string' ? value.length < LONG_TEXT : typeof value !== 'object';

/** Keeps one copy of each text. Logs repeat their history, instructions and passages on every row. */
export class TextPool {
  private texts: string[] = [];
  /**
   * A hash table of pairs: a text's hash, and its place in `texts` counted from 1. A `Map` reads the texts themselves to look one
   * up and to grow, which took a third of the time of reading a large file.
   */
  private slots = new Int32Array(FIRST_SLOTS);
  private recentCopies: object[][] = [];

  intern(text: string): string {
    let hash = 0;
    for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
    const slot = this.slotOf((hash ^= hash >>> 15), text);
    if (this.slots[slot + 1] > 0) return this.texts[this.slots[slot + 1] - 1];
    this.slots[slot] = hash;
    this.slots[slot + 1] = this.texts.push(text);
    if (4 * this.texts.length > this.slots.length) this.grow();
    return text;
  }

  /** Some JSON with the pool's long texts, copied if it may have any. Turns that share an object go on sharing its copy. */
  internWithin<Value extends object>(value: Value): Value {
    if (Object.getPrototypeOf(value) === Object.prototype && Object.values(value).every(isShort)) return value;
    const known = this.recentCopies.find(([original]) => original === value);
    const copy = (known?.[1] as Value | undefined) ?? mapTexts(value, this.internIfLong);
    this.recentCopies = [[value, copy], this.recentCopies[0] ?? []];
    return copy;
  }

  clear(): void {
    [this.texts, this.slots] = [[], new Int32Array(FIRST_SLOTS)];
  }

  /** The slot that holds a text, or else the free one where it belongs. */
  private slotOf(hash: number, text?: string): number {
    const { slots, texts } = this;
    let slot = (hash << 1) & (slots.length - 1);
    while (slots[slot + 1] > 0 && (slots[slot] !== hash || texts[slots[slot + 1] - 1] !== text))
      slot = (slot + 2) & (slots.length - 1);
    return slot;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(2 * old.length);
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      const slot = this.slotOf(old[from]);
      this.slots[slot] = old[from];
      this.slots[slot + 1] = old[from + 1];
    }
  }

  private readonly internIfLong = (text: string): string => (text.length < LONG_TEXT ? text : this.intern(text));
}
