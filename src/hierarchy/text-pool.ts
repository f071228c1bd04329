import { mapTexts } from './call.js';

/** Shorter texts in metadata are mostly ids, which would only fill the pool. */
const LONG_TEXT = 48;

const isShort = (value: unknown): boolean =>
  typeof value === 'string' ? value.length < LONG_TEXT : typeof value !== 'object';

/** Keeps one copy of each text. Logs repeat their history, instructions and passages on every row. */
export class TextPool {
  private readonly texts = new Map<string, string>();
  private recentCopies: object[][] = [];

  intern(text: string): string {
    const known = this.texts.get(text);
    if (known === undefined) this.texts.set(text, text);
    return known ?? text;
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
    this.texts.clear();
  }

  private readonly internIfLong = (text: string): string => (text.length < LONG_TEXT ? text : this.intern(text));
}
