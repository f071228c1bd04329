/** Word tokens by the Penn Treebank's conventions, as NLTK's `word_tokenize` gives them. Case is kept. */

/** After `.`, `!` or `?` and any closing quotes or brackets, but not after an ellipsis. */
const SENTENCE_BREAK = /(?<=(?:(?<!\.)\.|[!?])["')\]}]{0,8})\s+/u;

const WORD = String.raw`[\p{L}\p{N}_]`;
const PLAIN_WORD = /^[A-Za-z0-9]+$/;
/** Each is cut before its ending, as in `can not` and `gon na`. */
const FUSED_WORDS = "cannot|d'ye|gimme|gonna|gotta|lemme|more'n";
const MAY_BE_FUSED = /^(?:cannot|gimme|gonna|gotta|lemme|wanna)$/i;

type Rule = readonly [RegExp, string];

const OPENING_QUOTES: Rule[] = [
  [/[«“‘„]|``?/gu, ' $& '],
  [/(^|[ ([{<])"|(?<=[ ([{<])''/g, '$1 `` '],
  [new RegExp(`(?<!${WORD})'(?!(?:re|ve|ll|m|t|s|d|n)(?!${WORD}))(?=${WORD})`, 'giu'), "' "],
];

const FINAL_PERIOD = /(?<=[^.])\.(?=[\])}>"'»”’ ]*$)/u;

const PUNCTUATION: Rule[] = [
  [/([:,])(\P{Nd}|$)/gu, ' $1 $2'],
  [/\.{2,}|--|[;@#$%&?!*[\](){}<>»”’\u2012-\u2015]/gu, ' $& '],
  [/''|"/g, " '' "],
  [/(?<=[^' ])'(?= )/g, " '"],
  [/(?<=[^' ])'[smd](?= )/gi, ' $&'],
  [/(?<=[^' ])(?:'ll|'LL|'re|'RE|'ve|'VE|n't|N'T)(?= )/g, ' $&'],
  [new RegExp(`(?<!${WORD})(?=(?:${FUSED_WORDS})(?!${WORD}))([a-z]+?)(not|'ye|me|na|ta|'n)`, 'giu'), ' $1 $2 '],
  [new RegExp(`(?<!${WORD})(wan)(na)(?= )`, 'giu'), ' $1 $2 '],
];

const apply = (text: string, rules: readonly Rule[]): string =>
  rules.reduce((result, [pattern, replacement]) => result.replace(pattern, replacement), text);

/** Pieces such as `don't` and `you?` recur far more often than they differ, and the rules never look past a space. */
const splitPieces = new Map<string, string[]>();
const MOST_PIECES = 100_000;

function splitPiece(piece: string): string[] {
  let tokens = splitPieces.get(piece);
  if (!tokens) {
    tokens = apply(` ${apply(piece, OPENING_QUOTES)} `, PUNCTUATION)
      .split(' ')
      .filter(Boolean);
    if (splitPieces.size === MOST_PIECES) splitPieces.clear();
    splitPieces.set(piece, tokens);
  }
  return tokens;
}

let last = { text: '', tokens: [] as readonly string[] };

export function treebankTokens(text: string): readonly string[] {
  if (text === last.text) return last.tokens;
  const tokens: string[] = [];
  for (const sentence of text.trim().split(SENTENCE_BREAK)) {
    for (const piece of sentence.replace(FINAL_PERIOD, ' . ').split(/\s+/)) {
      if (PLAIN_WORD.test(piece) && !MAY_BE_FUSED.test(piece)) tokens.push(piece);
      else for (const token of splitPiece(piece)) tokens.push(token);
    }
  }
  last = { text, tokens };
  return tokens;
}
