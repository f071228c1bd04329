/** The numbers of cards and accounts. One in ten runs of digits has a card's checksum, so that is never enough. */
import type * as IbanTools from 'ibantools';
import { loadDependency } from '../../package.js';
import { type Finder, IS, type PersonalData, type Surroundings } from './finder.js';
import { isOtherNumber } from './labels.js';
import { DATE } from './phone-numbers.js';

/** The prefixes and lengths of Visa, Mastercard, Discover, UnionPay, JCB, American Express and Diners Club. */
const ISSUED = /^(?:(?:4\d|5[1-5]|2[2-7]|6[245]|35)\d{14}|6011\d{12}|62\d{17}|3[47]\d{13}|3[068]\d{12})$/;
const CARD_WORD =
  /card|visa|amex|american express|discover|\bjcb|credit|debit|charge|\bpa(?:y|id)|cv[vc]|\bexp|[ck]art[aeã]|tarjeta|карт|卡|カード|카드/i;
/** The test numbers of payment services, such as 4242424242424242, have no more different digits than this. */
const DIGITS_OF_TEST_CARDS = 4;
const IBAN = /(?<![A-Z\d])(?=([A-Z]{2} ?\d\d(?:[ .-]?[A-Z\d]){11,30}))/gi;

const normalise = (number: string): string => number.replace(/\W/g, '');

/** A number that may be a card's. That is enough to mask it, but not to call it a leak. */
export const POSSIBLE_CARD: Finder = {
  kind: 'a card number',
  pattern: /(?<![\w.-])[2-6]\d{3}(?:\d{9,15}|(?:[ .-]\d{4}){3}|[ -]\d{6}[ -]\d{4,5})(?![\w]|[.-]\d)/dg,
  holds: mayBeCardNumber,
  normalise,
};

export const ACCOUNT_FINDERS: readonly Finder[] = [
  { ...POSSIBLE_CARD, holds: isCardNumber },
  { kind: 'a card number', pattern: new RegExp(String.raw`\bcard${IS}(\d(?:[ -]?\d){12,18})`, 'dgi'), normalise },
  {
    kind: 'an account number',
    pattern: /(?<![\w-])[A-Z]{0,4}-?\d(?:[ -]?\d){5,24}/dgi,
    holds: (number, around) =>
      isNamedAsAccount(around.before) && !DATE.test(number) && !isOtherNumber({ ...around, before: '' }),
    normalise,
  },
  {
    kind: 'an account number',
    pattern: /(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])/dg,
    holds: (_, around) => !isOtherNumber(around),
    normalise,
  },
];

const ACCOUNT = new RegExp(String.raw`\b(?:account|acct|routing|iban|ssn|social security)${IS}$`, 'i');
/** "The balance of your account is 1250000" names a balance. */
const OF_THE_ACCOUNT = /\b(?:of|on|in) \w+ account (?:is|was)\W*$/i;
const isNamedAsAccount = (before: string): boolean => ACCOUNT.test(before) && !OF_THE_ACCOUNT.test(before);

function mayBeCardNumber(written: string, around: Surroundings): boolean {
  const number = normalise(written);
  return ISSUED.test(number) && hasLuhnChecksum(number) && !isOtherNumber(around);
}

function isCardNumber(written: string, around: Surroundings): boolean {
  if (!mayBeCardNumber(written, around)) return false;
  const number = normalise(written);
  return (
    number !== written ||
    CARD_WORD.test(`${around.before} ${around.after}`) ||
    new Set(number).size <= DIGITS_OF_TEST_CARDS
  );
}

function hasLuhnChecksum(number: string): boolean {
  const digits = [...number].reverse().map((digit, place) => Number(digit) * (1 + (place % 2)));
  return digits.reduce((sum, digit) => sum + (digit > 9 ? digit - 9 : digit), 0) % 10 === 0;
}

/** In either case and any grouping. Its country says how long an IBAN is, and so where the next word starts. */
export function ibansIn(text: string): PersonalData[] {
  return [...text.matchAll(IBAN)].flatMap(({ 1: run, index: start }) => {
    const { countrySpecs, isValidIBAN } = loadDependency<typeof IbanTools>('ibantools');
    const length = countrySpecs[run.slice(0, 2).toUpperCase()]?.chars;
    const written = length && new RegExp(String.raw`^(?:\W?\w){${length}}\b`).exec(run)?.[0];
    if (!written) return [];
    const value = normalise(written).toUpperCase();
    return isValidIBAN(value) ? [{ kind: 'an account number', start, end: start + written.length, value }] : [];
  });
}
