/** Keys, tokens and passwords. */
import { type Finder, IS } from './finder.js';

const isNoPlaceholder = (key: string): boolean => /\d/.test(key) && !/your|example|x{5}|\.{3}|\*{3}/i.test(key);

/** A name that is made of words, as `hf_hub_download_v2` is. */
const WORDS = /^(?:[a-z]{2,12}[-_]){3,}(?:[a-z]{2,12}|v?\d{1,4})$/;

export const KEY_FINDERS: readonly Finder[] = [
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
    pattern: new RegExp(
      String.raw`(?:pass(?:word|code|phrase|wd)|\bpwd(?=\W?[:=]))${IS}([^\s"'${'`'}(),]{7,}[^\s"'${'`'}(),.])`,
      'dgi',
    ),
    holds: (word) => /\p{L}/u.test(word) && isNoPlaceholder(word) && !/^[\d-]+-\p{Ll}+$/u.test(word),
  },
  { kind: 'a secret key', pattern: /\bAuthorization\W{1,4}Basic ([\w+/=]{12,})/dgi, holds: (key) => /[\d=]/.test(key) },
  {
    kind: 'a secret key',
    pattern: new RegExp(
      String.raw`\b(?:(?:pin|passcode)(?= is|\W?:)|cv[vc]2?)${IS}(\d{3,6})(?![\w-]|[.,]\d| digits)`,
      'dgi',
    ),
    // Devices come with these, and manuals print them.
    holds: (code) => !/^(?:0+|123\d*)$/.test(code),
  },
];
