/** Finds e-mail addresses, phone, card and account numbers, and secret keys. The patterns are model-written. */
import { ACCOUNT_FINDERS, ibansIn, POSSIBLE_CARD } from './personal-data/account-numbers.js';
import { findWith, type PersonalData } from './personal-data/finder.js';
import { PHONE_WORD } from './personal-data/labels.js';
import { MAIL_FINDERS } from './personal-data/mail-addresses.js';
import { phoneNumbersIn } from './personal-data/phone-numbers.js';
import { KEY_FINDERS } from './personal-data/secret-keys.js';

export type { PersonalData };

/** Every address needs one of these signs, and all other data one of those. Most texts have none. */
const SIGN_OF_ADDRESS = /[@＠]|%40|\Wdot\W|\Wat\W{1,3}[\w-]+\.\w|[[({<] ?at\b/i;
const SIGN_OF_OTHER_DATA = /[\p{Nd}@]|[-_][\w-]{16}|AIza|eyJ|A[KS]IA|PRIVATE KEY/u;

/**
 * The text with plain spaces, hyphens, letters and digits, and without the escapes of JSON, each character in its old
 * place. LLMs often write numbers with spaces and hyphens that do not break.
 */
export function withPlainSigns(text: string): string {
  return text
    .replace(/[！-～]/g, (wide) => wide.normalize('NFKC'))
    .replace(/[٠-٩۰-۹]/g, (arabic) => String(arabic.charCodeAt(0) % 16))
    .replace(/\p{Zs}/gu, ' ')
    .replace(/[‐‑‒–−]|(?<=\d)ー/g, '-')
    .replace(/\\+[nrt"]/g, (escape) => (escape.endsWith('"') ? '"' : '\n').padStart(escape.length));
}

/** What a text holds, in its order and with no overlaps. */
export const findPersonalData = (text: string): PersonalData[] => find(text, true);

/** The same, but much faster, as it looks for phone numbers only where a word speaks of one. Others show by their form. */
export const findCuedData = (text: string): PersonalData[] => find(text, false);

/** Also the bare numbers that only have a card's form and checksum. */
export const findPossibleCards = (text: string): PersonalData[] =>
  /\d{13}/.test(text) ? findWith(POSSIBLE_CARD, withPlainSigns(text)) : [];

export function findAddresses(written: string): PersonalData[] {
  if (!SIGN_OF_ADDRESS.test(written)) return [];
  const text = withPlainSigns(written);
  return MAIL_FINDERS.flatMap((finder) => findWith(finder, text));
}

function find(written: string, withAllPhones: boolean): PersonalData[] {
  let all = findAddresses(written);
  if (SIGN_OF_OTHER_DATA.test(written)) {
    const text = withPlainSigns(written);
    const others = [...KEY_FINDERS, ...ACCOUNT_FINDERS].flatMap((finder) => findWith(finder, text));
    all = all.concat(ibansIn(text), others, withAllPhones || PHONE_WORD.test(text) ? phoneNumbersIn(text) : []);
  }
  let reached = 0;
  return all.sort((a, b) => a.start - b.start).filter(({ start, end }) => start >= reached && (reached = end));
}
