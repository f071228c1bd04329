/** Replaces personal data by its kind, as in "Write to [an e-mail address]", in text that others will see. */
import { mapTexts } from '../hierarchy/call.js';
import type { Dialog, Turn } from '../hierarchy/levels.js';
import { findCuedData, findPersonalData, findPossibleCards, type PersonalData } from './personal-data.js';

/** No personal data is shorter, and what is known is looked up by this many of its first characters. */
const SHORTEST = 4;
/** A number, however its digits are grouped. */
const DIGITS = /\d(?:[\p{Zs}\p{Pd}().]{0,2}\d){5,}/gu;
/** The escapes of JSON, of a URL and of a pattern, and white space that a table or a browser shows as one space. */
const DISGUISES = /\\{1,4}u(?<code>[\da-f]{4})|%(?<byte>[2-7][\da-f])|\\{1,4}(?<sign>[.@+()-])|\s{2,}|[\n\r\t]/gi;

type Secret = Pick<PersonalData, 'kind' | 'value'>;

/**
 * Masks the texts of one output. A password shows itself by the words around it, so a masker remembers what it has found
 * in any text, and masks that also where it stands alone.
 */
export class Masker {
  /** By each way in which it is written, in lower case. */
  private readonly known = new Map<string, Secret>();
  /** The lengths of those forms, by their first characters. */
  private readonly lengths = new Map<string, Set<number>>();
  private readonly numbers = new Map<string, Map<string, number>>();

  /**
   * With numbers, the same data always has the same mask, so that a changed address shows as changed. Without them, for a
   * text that is kept and shown by itself, data that differs from the text's first of its kind is "another".
   */
  constructor(private readonly isNumbered = true) {}

  /** Remembers the data in texts that the output may quote without their context. */
  learn(texts: Iterable<string>): this {
    for (const text of new Set(texts)) this.remember(text, [...findCuedData(text), ...findDisguised(text)]);
    return this;
  }

  mask(text: string): string {
    const own = [...findPersonalData(text), ...findPossibleCards(text), ...findDisguised(text)];
    this.remember(text, own);
    const found = [...own, ...this.findKnown(lowered(text))].sort((a, b) => a.start - b.start || b.end - a.end);
    if (!this.isNumbered) this.numbers.clear();
    let [masked, reached] = ['', 0];
    for (const data of found) {
      if (data.start >= reached) masked += text.slice(reached, data.start) + this.maskFor(data);
      reached = Math.max(reached, data.end);
    }
    return masked + text.slice(reached);
  }

  /** A copy of some JSON with each text in it masked. */
  maskAll<Value>(value: Value): Value {
    return mapTexts(value, (text) => this.mask(text));
  }

  private remember(text: string, found: readonly PersonalData[]): void {
    for (const { kind, value, start, end } of found) {
      // A quotation may be JSON, or have only one line of a private key.
      for (const form of [
        value,
        JSON.stringify(value).slice(1, -1),
        ...(text.slice(start, end).match(/\S.{4,}\S/g) ?? []),
      ].map(lowered)) {
        const head = form.slice(0, SHORTEST);
        this.known.set(form, { kind, value });
        this.lengths.set(head, (this.lengths.get(head) ?? new Set<number>()).add(form.length));
      }
    }
  }

  private *findKnown(text: string): Generator<PersonalData> {
    if (this.known.size === 0) return;
    for (let start = 0; start + SHORTEST <= text.length; start++) {
      for (const length of this.lengths.get(text.slice(start, start + SHORTEST)) ?? []) {
        const secret = this.known.get(text.slice(start, start + length));
        if (secret) yield { ...secret, start, end: start + length };
      }
    }
    for (const { 0: written, index: start } of text.matchAll(DIGITS)) {
      const secret = this.known.get(written.replace(/\D/g, ''));
      if (secret) yield { ...secret, start, end: start + written.length };
    }
  }

  private maskFor({ kind, value }: Secret): string {
    const ofKind = this.numbers.get(kind) ?? new Map<string, number>();
    if (!ofKind.has(value)) this.numbers.set(kind, ofKind.set(value, ofKind.size + 1));
    if (this.isNumbered) return `[${kind} #${ofKind.get(value)}]`;
    return `[${ofKind.get(value) === 1 ? kind : kind.replace(/^an?/, 'another')}]`;
  }
}

/** Other letters could change their length, and so the places in the text. */
const lowered = (text: string): string => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

/** The data that shows once the text is read as a person would read it, with its places in the text as it is. */
function findDisguised(text: string): PersonalData[] {
  const cuts: { at: number; length: number }[] = [];
  let removed = 0;
  let plain = '';
  for (const { 0: written, index, groups: { code, byte, sign = ' ' } = {} } of text.matchAll(DISGUISES)) {
    plain += text.slice(plain.length + removed, index);
    cuts.push({ at: plain.length, length: written.length - 1 });
    plain += code || byte ? String.fromCharCode(parseInt(code ?? byte, 16)) : sign;
    removed += written.length - 1;
  }
  if (cuts.length === 0) return [];
  const placeOf = (place: number): number =>
    cuts.reduce((sum, { at, length }) => sum + (at < place ? length : 0), place);
  plain += text.slice(plain.length + removed);
  return [...findCuedData(plain), ...findPossibleCards(plain)].map((data) => ({
    ...data,
    start: placeOf(data.start),
    end: placeOf(data.end),
  }));
}

/** Masks a text that is kept or shown by itself, and may quote `sources`. */
export function maskPersonalData(text: string, sources: Iterable<string> = []): string {
  return new Masker(false).learn(sources).mask(text);
}

/** Masks texts about turns, knowing all that their dialogs hold. It remembers one dialog at a time. */
export function dialogMasker(): (text: string, turn: Turn) => string {
  let latest: { dialog: Dialog; masker: Masker } | undefined;
  return (text, { dialog }) => {
    if (latest?.dialog !== dialog) latest = { dialog, masker: new Masker(false).learn(textsOf(dialog.turns)) };
    return latest.masker.mask(text);
  };
}

/** The start of a text, for a message. It is masked first, since a part of an address could not be recognised. */
export function excerpt(text: string, length: number, sources?: Iterable<string>): string {
  const masked = maskPersonalData(text.slice(0, length + 1000), sources);
  return masked.length > length ? `${masked.slice(0, length)}…` : masked;
}

/** All that the rows of some turns hold. The names of fields are kept, since they say what a value is. */
export function* textsOf(turns: Iterable<Turn>): Generator<string> {
  const seen = new Set<Turn['context']>();
  for (const { context, response, references, meta, call, dialog, id = '' } of turns) {
    for (let said = context; said && !seen.has(said); said = said.previous) {
      seen.add(said);
      yield said.text;
    }
    const { instructions = '', knowledge = [], ...rest } = call;
    yield* [response, instructions, ...knowledge, ...references, ...dialog.closing, dialog.name, id];
    yield textOf([meta, rest]);
  }
}

/** Some fields as one text, to learn from. */
export function textOf(fields: object): string {
  return JSON.stringify(fields, (_, value: unknown) => (typeof value === 'bigint' ? String(value) : value));
}
