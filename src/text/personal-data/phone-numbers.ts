/** libphonenumber finds what could be a phone number. It is one if it is grouped as only those are, or is named as one. */
import type * as PhoneNumbers from 'libphonenumber-js';
import { loadDependency } from '../../package.js';
import { type PersonalData, type Surroundings, surroundingsOf } from './finder.js';
import { isNamedAsPhone, isOtherNumber } from './labels.js';

/** A number without a country code is tried as one of each of these countries, whose forms cover most others. */
const COUNTRIES = ['US', 'GB', 'FR', 'DE'] as const;
export const DATE = /^\(?(?:\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]\d{4}|(?:19|20)\d\d ?[-–] ?(?:19|20)\d\d)\b/;
/** With a country code; North American; with an area code in brackets; after a trunk prefix; and a Chinese mobile. */
const PHONE_FORMS = [
  /^\(?\+\d+[ ().-][\d ().-]+$|^\(?\+\d{10,15}\)?$/,
  /^\(?(?:1[ .-])?\d{3}[ .-]\d{3}[ .-]\d{4}\)?$/,
  /^\(?(?:[18][ .-]?)?\(\d{2,5}\) ?\d{3,5}(?:[ .-]?\d{2,4}){1,2}\)?$/,
  /^\(?0\d{1,4}\)?(?: ?[ ./-] ?\d{2,8}){1,5}\)?$/,
  /^1[3-9]\d[ -]\d{4}[ -]\d{4}$/,
];
/** Opening hours, a decimal number, an IP address, a ZIP code, a round amount, and a Unix time of these years. */
const OTHER_FORMS = [
  /^[012]?\d\.?(?:00|15|30|45) ?- ?[012]?\d\.?(?:00|15|30|45)$/,
  /^\+?\d+\.\d+$/,
  /^\d{1,3}(?:\.\d{1,3}){3}$/,
  /^\d{5}-\d{4}$/,
  /^\+?[1-9]\d?(?:[ .]\d{3})*[ .]000(?: ?-.*)?$/,
  /^1[5-9]\d{8}(?:\d{3})?$/,
];
/** What libphonenumber would read as more of a number, as in "555-0132, 24 hours a day" and "555-0132 9am-5pm". */
const AFTER_A_NUMBER = /(?<=\d)(?:[,;]| (?=24\/7|\(?\d\d?(?:[:.]\d\d)? ?(?:[ap]\.?m|h(?:ou)?rs)\b))/gi;
/** The fewest digits of a number that is grouped and named, that is only named, and that is only grouped. */
const FEWEST_DIGITS = { groupedAndNamed: 7, named: 8, grouped: 10 };

export function phoneNumbersIn(text: string): PersonalData[] {
  if (!/\d(?:[ ()./-]{0,3}\d){6}/.test(text)) return [];
  const { findPhoneNumbersInText } = loadDependency<typeof PhoneNumbers>('libphonenumber-js');
  const separated = text.replace(AFTER_A_NUMBER, '\n');
  return COUNTRIES.flatMap((defaultCountry) => findPhoneNumbersInText(separated, { defaultCountry, extended: true }))
    .filter(({ startsAt, endsAt }) =>
      isPhoneNumber(text.slice(startsAt, endsAt), surroundingsOf(text, startsAt, endsAt)),
    )
    .map(({ startsAt, endsAt, number }) => ({
      kind: 'a phone number',
      start: startsAt,
      end: endsAt,
      // A country's code that follows 00 or 011 stays in the number where that is not how the tried country dials out.
      value: number.nationalNumber.replace(/^0+/, '').slice(-10),
    }));
}

function isPhoneNumber(written: string, around: Surroundings): boolean {
  const found = written.replace(/,? *(?:ext|x|#).*/i, '');
  const { length } = found.replace(/\D/g, '');
  if (DATE.test(found) || OTHER_FORMS.some((form) => form.test(found)) || isOtherNumber(around)) return false;
  if (isNamedAsPhone(around.before))
    return length >= (/\d\D+\d/.test(found) ? FEWEST_DIGITS.groupedAndNamed : FEWEST_DIGITS.named);
  return (
    length >= FEWEST_DIGITS.grouped && PHONE_FORMS.some((form) => form.test(found)) && !/[#=]\s*$/.test(around.before)
  );
}
