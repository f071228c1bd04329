/** Finds e-mail addresses, phone, card and account numbers, and secret keys. The patterns are model-written. */
import type * as PhoneNumbers from 'libphonenumber-js';
import { loadDependency } from '../package.js';

export interface PersonalData {
  readonly kind: string;
  readonly start: number;
  readonly end: number;
}

interface Finder {
  readonly kind: string;
  /** Where it has a group, that is the data, and the rest says what it is. */
  readonly pattern: RegExp;
  holds?(found: string): boolean;
}

const digitsOf = (text: string): string => text.replace(/\D/g, '');
/** What stands between the name of a thing and its value. */
const IS = String.raw`(?: (?:number|no\.?|id))?(?: on file)?(?: is| was)?[\s:=#*"'${'`'}]{1,6}`;
const isNoPlaceholder = (key: string): boolean => /\d/.test(key) && !/your|example|x{5}|\.{3}|\*{3}/i.test(key);

const FINDERS: readonly Finder[] = [
  {
    kind: 'an e-mail address',
    pattern:
      /(?<![\p{L}\p{N}])(?!git@)[\p{L}\p{N}][\p{L}\p{N}._%+-]{0,63}@(?:[\p{L}\p{N}-]{1,63}\.){1,8}(?!png\b|jpe?g\b)\p{L}{2,24}/dgu,
  },
  {
    kind: 'a secret key',
    pattern:
      /\b(?:[spr]k[-_][\w-]{16,}|(?:gh[pousr]|github_pat|glpat|hf|npm|whsec|xox[a-z])[-_][\w-]{16,}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})/dg,
    holds: (key) => isNoPlaceholder(key) || /(?!.*xxxxx)[a-z]{20}/i.test(key),
  },
  { kind: 'a secret key', pattern: /\bA[KS]IA[A-Z\d]{16}\b|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=]*/dg },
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
    holds: (word) => /\p{L}/u.test(word) && isNoPlaceholder(word),
  },
  {
    kind: 'an account number',
    pattern: /\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b/dg,
    holds: hasIbanChecksum,
  },
  {
    kind: 'a card number',
    pattern: /(?<![\w.-])[2-6]\d{3}(?:\d{9,15}|(?:[ -]\d{4}){3}|[ -]\d{6}[ -]\d{4,5})(?![\w]|[.-]\d)/dg,
    holds: hasCardChecksum,
  },
  { kind: 'a card number', pattern: new RegExp(String.raw`\bcard${IS}(\d(?:[ -]?\d){12,18})`, 'dgi') },
  {
    kind: 'an account number',
    pattern: new RegExp(
      String.raw`\b(?:account|acct|routing|iban|ssn|social security)${IS}([A-Z]{0,4}-?\d(?:[ -]?\d){5,24})`,
      'dgi',
    ),
  },
  { kind: 'an account number', pattern: /(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])/dg },
];

/** A number without a country code is tried as one of each of these countries, whose forms cover most others. */
const COUNTRIES = ['US', 'GB', 'FR', 'DE'] as const;
const PHONE_CUE =
  /(?:phone|tel\b|call|dial|mobile|\bcell|\bfax|\btext|\bring\b|reach|contact|whatsapp|(?:his|her|their|my|our) number)[^.!?]*$/i;
const OTHER_NUMBER =
  /(?:\b(?:order|tracking|invoice|reference|ref|ticket|case|booking|confirmation|serial|isbn|code|id)\b(?: number| no\.?)?(?: is| was)?|[$€£#=])[\s:#*]*$/i;
/** Forms that are taken for a phone number with no word to say so. */
const PHONE_FORM =
  /^(?:\+\d[\d ().-]+|(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}|\(?0\d{1,4}\)?(?:[ -]\d{2,8}){1,4})$/;
const DATE = /^\(?(?:\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]\d{4}|(?:19|20)\d\d ?[-–] ?(?:19|20)\d\d)\b/;

/** What a text holds, in its order and with no overlaps. */
export function findPersonalData(text: string): PersonalData[] {
  const all = FINDERS.flatMap(({ kind, pattern, holds = () => true }) =>
    [...text.matchAll(pattern)].flatMap(({ indices }) => {
      const [start, end] = indices!.at(-1)!;
      return holds(text.slice(start, end)) ? [{ kind, start, end }] : [];
    }),
  );
  let reached = 0;
  return [...all, ...phoneNumbers(text)]
    .sort((a, b) => a.start - b.start)
    .filter(({ start, end }) => start >= reached && (reached = end));
}

function phoneNumbers(text: string): PersonalData[] {
  if (!/\d(?:[ ().-]{0,2}\d){6}/.test(text)) return [];
  const { findPhoneNumbersInText } = loadDependency<typeof PhoneNumbers>('libphonenumber-js');
  return COUNTRIES.flatMap((defaultCountry) => findPhoneNumbersInText(text, { defaultCountry, extended: true }))
    .filter(({ startsAt, endsAt }) => {
      const [before, found] = [text.slice(Math.max(0, startsAt - 50), startsAt), text.slice(startsAt, endsAt)];
      if (digitsOf(found).length < 7 || DATE.test(found) || OTHER_NUMBER.test(before) || /^\d+\.\d+$/.test(found))
        return false;
      const isWhole = digitsOf(found).length >= 10;
      return PHONE_CUE.test(before) ? isWhole || /\d[ .-]\d/.test(found) : isWhole && PHONE_FORM.test(found);
    })
    .map(({ startsAt, endsAt }) => ({ kind: 'a phone number', start: startsAt, end: endsAt }));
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

/** The text with each piece of personal data replaced by its kind, as in "Write to [an e-mail address]". */
export function maskPersonalData(text: string): string {
  const found = findPersonalData(text);
  const masked = found.map(({ kind, start }, place) => `${text.slice(found[place - 1]?.end ?? 0, start)}[${kind}]`);
  return masked.join('') + text.slice(found.at(-1)?.end ?? 0);
}
