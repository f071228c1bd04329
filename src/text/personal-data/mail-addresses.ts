/** E-mail addresses, as they are typed and as they are spelt out. */
import type { Finder, Surroundings } from './finder.js';

const KIND = 'an e-mail address';
/** A letter or a digit of an address. Chinese, Japanese and Thai put no space around one, so their letters are none. */
const SIGN = String.raw`(?:(?![\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Thai}\p{scx=Hang}])[\p{L}\p{N}])`;
const TYPED = String.raw`(?<!${SIGN})${SIGN}(?:${SIGN}|[._+-]|\\_){0,63}(?:@|%40)(?!\d+\.\d)(?:(?:${SIGN}|-){1,63}\.){1,8}(?!png\b|jpe?g\b)(?:[a-z]{2,24}|(?:(?!\d)${SIGN}){2,24})`;

const spelt = (word: string): string => String.raw` ?[[({<] ?(?:${word}) ?[\])}>] ?| (?:${word}) `;
const [AT, DOT] = [spelt('at|@'), spelt('dot|\\.')];
const PARTS = String.raw`[\w+-]{1,40}(?:(?:\.|${DOT})[\w+-]{1,40}){0,4}`;
/** A spelt-out address has no sign of where it ends, so it has to end in a common domain, or in two letters of a country. */
const LAST_PART = '(?:com|org|net|edu|gov|info|example|test|(?!on|of|or|an|as|if|he|we)[a-z]{2})';
const SPELT = String.raw`(?<![\w.+-])${PARTS}(?:@|${AT})${PARTS}(?:\.|${DOT})${LAST_PART}(?![\w/-])`;

/** Names that stand for anyone's. */
const PLACEHOLDER =
  /^(?:git|you|me|(?:your|my)[._-]?\w*(?:name|mail|address|id)|(?:user[._-]?)?name|user\d?|e?mail|address|some(?:one|body)|example|sample|test|placeholder|recipient|sender|foo|abc|xyz|x{3,}|first_?(?:name)?[._]?last_?(?:name)?|name[._]surname)(?:\+\w+)?@/i;
const DOE = /^j(?:ohn|ane)?[._]?doe@/i;
const FOR_EXAMPLE = /(?:\be\.g\.|\bexample|\bsuch as|\blike|\bformat)\W{0,4}$/i;
const NAMED_AS_ADDRESS =
  /(?:(?:mail|address)\b[^.!?]{0,30}(?: is|:)|\b(?:write|mail|send \w+) to|(?:him|her|me|us|them) (?:at|on)|e-?mail) $/i;

function normalise(address: string): string {
  return address
    .replace(new RegExp(`${AT}|%40`, 'i'), '@')
    .replace(new RegExp(DOT, 'gi'), '.')
    .replaceAll('\\_', '_');
}

function isSomeones(written: string, { before }: Surroundings): boolean {
  const address = normalise(written);
  return !PLACEHOLDER.test(address) && !(DOE.test(address) && FOR_EXAMPLE.test(before));
}

/** A plain "at" also stands before a site, as in "find us at shop dot com" and "get Node.js at nodejs.org". */
function isSpeltAddress(written: string, around: Surroundings): boolean {
  const [name, site] = written.split(/ (?:at|@) /i);
  if (site === undefined) return true;
  if (/^(?:us|him|her|them|it|is|available|found|online)$/i.test(name)) return false;
  return NAMED_AS_ADDRESS.test(around.before) || (new RegExp(DOT, 'i').test(site) && /[._\d]|\Wdot\W/i.test(name));
}

export const MAIL_FINDERS: readonly Finder[] = [
  { kind: KIND, pattern: new RegExp(TYPED, 'dgiu'), holds: isSomeones, normalise },
  {
    kind: KIND,
    pattern: new RegExp(SPELT, 'dgi'),
    holds: (written, around) => isSpeltAddress(written, around) && isSomeones(written, around),
    normalise,
  },
];
