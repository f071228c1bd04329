/** Values that are compared letter by letter: addresses on the web, phone numbers and ids. */
import type * as PhoneNumbers from 'libphonenumber-js';
import type * as Links from 'linkify-it';
import { loadDependency } from '../../package.js';
import type { Scanner } from './scanner.js';
import { type Code, keyOf } from './value.js';

let links: Links.LinkifyIt | undefined;

/** Groups of digits that open with "+", a bracket or a zero, or are in the North American form. */
const PHONE =
  /(?<![\w.,/-])(?:(?:\+\d|\(\d{2,5}\)|0\d)(?:[ .-]?(?:\d|\(\d{1,4}\))){4,14}|(?:1[ .-])?\d{3}([.-])\d{3}\1\d{4}|\d{3}-0\d{3})(?![\w:]|[.,]\d)/g;
const PHONE_DIGITS = { fewest: 7, most: 15 };
/** A run of letters and digits, which hyphens and underscores may join. */
const TOKEN =
  /(?<![A-Za-z\d_]|\d[.,])#?[A-Za-z\d]+(?:(?:[-_]|(?<=\d)\.(?=\d+\.\d)|(?<=\d\.\d+|\bv\d+)\.(?=\d))[A-Za-z\d]+)*/g;
/** The shapes of a token that is an id, unlike "3-day", "10-12", "1980s" and "under-16s". */
const ID_SHAPES = [
  /[A-Za-z]\d|_\d|\d_/,
  /^[A-Z]+(?:-[A-Z]+)*-\d/,
  /^\d+-?[A-Z]+(?:-|$)/,
  /^#\d{3}|^0\d{3}|^\d{12}/,
  /^\d+([-.])\d+\1\d/,
];
/** Such as "2h30", "3x20" and "12.500.000". */
const NUMBERS = /^\d+(?:[hx]\d+[a-z]*|(?:\.\d{3})+)$/;

export function takeAddresses(scanner: Scanner): Code[] {
  if (!/[\p{L}\d]\.\p{L}{2}|:\/\//u.test(scanner.rest)) return [];
  links ??= new (loadDependency<typeof Links>('linkify-it').LinkifyIt)({ fuzzyLink: true });
  // A missing space after a full stop, as in "done.It is", makes no address.
  const found = (links.match(scanner.rest) ?? []).filter(({ schema, raw }) => schema || !/\.\p{Lu}\p{Ll}+$/u.test(raw));
  return found.map(({ index, raw }) => {
    const key = raw.toLowerCase().replace(/^(?:\w+:\/\/|mailto:)?(?:www\.)?|[/*_]+$/g, '');
    return { kind: 'address', key, ...scanner.take(index, raw.length) };
  });
}

/** A number with a country code is known by its national part, which its national form ends with too. */
export function takePhones(scanner: Scanner): Code[] {
  return scanner.takeAll(PHONE, ([text]) => {
    const digits = text.replace(/\D/g, '');
    if (digits.length < PHONE_DIGITS.fewest || digits.length > PHONE_DIGITS.most) return [];
    const parsed = text.startsWith('+')
      ? loadDependency<typeof PhoneNumbers>('libphonenumber-js').parsePhoneNumberFromString(text)
      : undefined;
    return [{ kind: 'phone' as const, key: parsed?.nationalNumber ?? digits }];
  });
}

/** `isAmount` tells a token such as "50GB" or "EUR12" from an id. */
export function takeIds(scanner: Scanner, isAmount: (token: string) => boolean): Code[] {
  return scanner.takeAll(TOKEN, ({ 0: token, index, input }) => {
    const isId = ID_SHAPES.some((shape) => shape.test(token)) && !NUMBERS.test(token) && !isAmount(token);
    return isId && !/\p{Sc}/u.test(input[index - 1] ?? '') ? [{ kind: 'id' as const, key: keyOf(token) }] : [];
  });
}
