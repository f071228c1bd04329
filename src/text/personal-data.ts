/** Finds e-mail addresses, phone, card and account numbers, and secret keys. The patterns are model-written. */
import type * as PhoneNumbers from 'libphonenumber-js';
import { loadDependency } from '../package.js';

export interface PersonalData {
  readonly kind: string;
  readonly start: number;
  readonly end: number;
  /** What is the same however it is written: a number's signs alone, or a phone number without its country. */
  readonly value: string;
}

interface Finder {
  readonly kind: string;
  /** Where it has a group, that is the data, and the rest says what it is. */
  readonly pattern: RegExp;
  readonly holds?: (found: string, before: string) => boolean;
}

const digitsOf = (text: string): string => text.replace(/\D/g, '');
/** What stands between the name of a thing and its value. */
const IS = String.raw`(?:[ _]?(?:number|no\.?|id))?(?: on file)?(?: is| was)?[\s:=#*"'${'`'}]{1,6}`;
/** A letter or a digit of an address. Chinese, Japanese and Thai put no space around one, so their letters are none. */
const SIGN = String.raw`(?:(?![\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Thai}\p{scx=Hang}])[\p{L}\p{N}])`;
const DATE = /^\(?(?:\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]\d{4}|(?:19|20)\d\d ?[-–] ?(?:19|20)\d\d)\b/;
/** The words before a number that show it to be of another kind, as in "your order number is". */
const OTHER_NUMBER =
  /(?:\b(?:order|tracking|parcel|invoice|reference|ref|ticket|case|claim|policy|booking|confirmation|flight|serial|part|imei|isbn|version|timestamp|code|id)\b(?: number| no\.?)?(?: is| was)?|[$€£])[\s:=#*]*$/i;
const isNoPlaceholder = (key: string): boolean => /\d/.test(key) && !/your|example|x{5}|\.{3}|\*{3}/i.test(key);

/** A name that is made of words, as `hf_hub_download_v2` is. */
const WORDS = /^(?:[a-z]{2,12}[-_]){3,}(?:[a-z]{2,12}|v?\d{1,4})$/;

const FINDERS: readonly Finder[] = [
  {
    kind: 'an e-mail address',
    pattern: new RegExp(
      String.raw`(?<!${SIGN})${SIGN}(?:${SIGN}|[._%+-]|\\_){0,63}@(?!\d+\.\d)(?:(?:${SIGN}|-){1,63}\.){1,8}(?!png\b|jpe?g\b)(?:[a-z]{2,24}|(?:(?!\d)${SIGN}){2,24})`,
      'dgiu',
    ),
    holds: (address) =>
      !/^(?:git|you|(?:your|user)?[._]?name|your[._]?e?mail|first(?:name)?\.last(?:name)?)@/i.test(address),
  },
  {
    kind: 'a secret key',
    pattern:
      /\b(?:[spr]k[-_][\w-]{16,}|(?:gh[pousr]|github_pat|glpat|hf|npm|whsec|xox[a-z])[-_][\w-]{16,}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})/dg,
    holds: (key) => !WORDS.test(key) && (isNoPlaceholder(key) || /(?!.*xxxxx)[a-z]{20}/i.test(key)),
  },
  {
    kind: 'a secret key',
    pattern: /\bA[KS]IA[A-Z\d]{16}\b|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:[\w\s+/=:,\\]|-(?!-))*/dg,
  },
  { kind: 'a secret key', pattern: /:\/\/[\w.-]{0,64}:([^\s/@]{4,128})@/dg, holds: isNoPlaceholder },
  {
    kind: 'a secret key',
    pattern: new RegExp(
      String.raw`(?:(?:api|secret|access|private)[ _-]?key|secret|token|bearer)${IS}([\w+/=-]{16,})`,
      'dgi',
    ),
    holds: isNoPlaceholder,
  },
  {
    kind: 'a secret key',
    pattern: new RegExp(String.raw`password${IS}([^\s"'${'`'}(),]{7,}[^\s"'${'`'}(),.])`, 'dgi'),
    holds: (word) => /\p{L}/u.test(word) && isNoPlaceholder(word) && !/^[\d-]+-\p{Ll}+$/u.test(word),
  },
  {
    kind: 'an account number',
    pattern: /\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b/dg,
    holds: hasIbanChecksum,
  },
  {
    kind: 'a card number',
    pattern: /(?<![\w.-])[2-6]\d{3}(?:\d{9,15}|(?:[ .-]\d{4}){3}|[ -]\d{6}[ -]\d{4,5})(?![\w]|[.-]\d)/dg,
    holds: (number, before) => hasCardChecksum(number) && !OTHER_NUMBER.test(before),
  },
  { kind: 'a card number', pattern: new RegExp(String.raw`\bcard${IS}(\d(?:[ -]?\d){12,18})`, 'dgi') },
  {
    kind: 'an account number',
    pattern: new RegExp(
      String.raw`\b(?:account|acct|routing|iban|ssn|social security)${IS}([A-Z]{0,4}-?\d(?:[ -]?\d){5,24})`,
      'dgi',
    ),
    holds: (number) => !DATE.test(number),
  },
  {
    kind: 'an account number',
    pattern: /(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])/dg,
    holds: (_, before) => !OTHER_NUMBER.test(before),
  },
];

/** A number without a country code is tried as one of each of these countries, whose forms cover most others. */
const COUNTRIES = ['US', 'GB', 'FR', 'DE'] as const;
const PHONE_WORDS = String.raw`phone|tel\b|call|dial|mobile|\bcell|\bfax|\btext|\bring\b|reach|contact|whatsapp|(?:his|her|their|my|our) number`;
const PHONE_CUE = new RegExp(`(?:${PHONE_WORDS})[^.!?]*$`, 'i');
/** Forms that are taken for a phone number with no word to say so. */
const PHONE_FORM =
  /^\(?(?:\+\d[\d ().-]+|(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}|0\d{1,4}\)?(?:[ -]\d{2,8}){1,4})\)?$/;
/** Opening hours, a decimal number, an IP address, a ZIP code, and a round amount. */
const OTHER_FORM =
  /^(?:[012]?\d\.?(?:00|15|30|45) ?- ?[012]?\d\.?(?:00|15|30|45)|\d+\.\d+|\d{1,3}(?:\.\d{1,3}){3}|\d{5}-\d{4}|[1-9]\d?(?:[ .]\d{3})*[ .]000(?: ?-.*)?)$/;
/** What libphonenumber would read as more of a number, as in "555-0132, 24 hours a day" and "555-0132 9am-5pm". */
const AFTER_A_NUMBER = /(?<=\d)(?:[,;]| (?=24\/7|\(?\d\d?(?:[:.]\d\d)? ?(?:[ap]\.?m|h(?:ou)?rs)\b))/gi;

/** Every pattern above needs one of these, and most texts have none. */
const SIGN_OF_DATA = /[\d@]|[-_][\w-]{16}|AIza|eyJ|A[KS]IA|PRIVATE KEY/;
const PHONE_WORD = new RegExp(PHONE_WORDS, 'i');

/**
 * The text with plain spaces and hyphens, and without the escapes of JSON, each character in its old place. LLMs often
 * write numbers with spaces and hyphens that do not break.
 */
export function withPlainSeparators(text: string): string {
  return text
    .replace(/\p{Zs}/gu, ' ')
    .replace(/[‐‑‒–−]/g, '-')
    .replace(/\\+[nrt"]/g, (escape) => (escape.endsWith('"') ? '"' : '\n').padStart(escape.length));
}

/** What a text holds, in its order and with no overlaps. */
export const findPersonalData = (text: string): PersonalData[] => find(text, true);

/** The same, but much faster, as it looks for phone numbers only where a word speaks of one. Others show by their form. */
export const findCuedData = (text: string): PersonalData[] => find(text, PHONE_WORD.test(text));

function find(written: string, withPhones: boolean): PersonalData[] {
  if (!SIGN_OF_DATA.test(written)) return [];
  const text = withPlainSeparators(written);
  const all = FINDERS.flatMap(({ kind, pattern, holds = () => true }) =>
    [...text.matchAll(pattern)].flatMap(({ indices }) => {
      const [start, end] = indices!.at(-1)!;
      const found = text.slice(start, end);
      const value = kind.endsWith('number') ? found.replace(/\W/g, '') : found.trim().replaceAll('\\_', '_');
      return holds(found, wordsBefore(text, start)) ? [{ kind, start, end, value }] : [];
    }),
  );
  let reached = 0;
  return [...all, ...(withPhones ? phoneNumbers(text) : [])]
    .sort((a, b) => a.start - b.start)
    .filter(({ start, end }) => start >= reached && (reached = end));
}

const wordsBefore = (text: string, place: number): string => text.slice(Math.max(0, place - 50), place);

function phoneNumbers(text: string): PersonalData[] {
  if (!/\d(?:[ ().-]{0,2}\d){6}/.test(text)) return [];
  const { findPhoneNumbersInText } = loadDependency<typeof PhoneNumbers>('libphonenumber-js');
  const separated = text.replace(AFTER_A_NUMBER, '\n');
  return COUNTRIES.flatMap((defaultCountry) => findPhoneNumbersInText(separated, { defaultCountry, extended: true }))
    .filter(({ startsAt, endsAt }) => isPhoneNumber(text.slice(startsAt, endsAt), wordsBefore(text, startsAt)))
    .map(({ startsAt, endsAt, number }) => ({
      kind: 'a phone number',
      start: startsAt,
      end: endsAt,
      // A country's code that follows 00 or 011 stays in the number where that is not how the tried country dials out.
      value: number.nationalNumber.replace(/^0+/, '').slice(-10),
    }));
}

function isPhoneNumber(found: string, before: string): boolean {
  const { length } = digitsOf(found);
  if (length < 7 || DATE.test(found) || OTHER_FORM.test(found) || OTHER_NUMBER.test(before)) return false;
  if (PHONE_CUE.test(before)) return length >= 10 || /\d[ .-]\d/.test(found);
  return length >= 10 && PHONE_FORM.test(found) && !/[#=]\s*$/.test(before);
}

/** Luhn's. */
function hasCardChecksum(number: string): boolean {
  const digits = [...digitsOf(number)].reverse().map((digit, place) => Number(digit) * (1 + (place % 2)));
  return digits.reduce((sum, digit) => sum + (digit > 9 ? digit - 9 : digit), 0) % 10 === 0;
}

/** ISO 13616's. */
function hasIbanChecksum(number: string): boolean {
  const compact = number.replaceAll(' ', '');
  const digits = [...compact.slice(4), ...compact.slice(0, 4)].map((sign) => parseInt(sign, 36)).join('');
  return BigInt(digits) % 97n === 1n;
}
