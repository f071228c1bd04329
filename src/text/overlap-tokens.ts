/** The tokens of the word-overlap metrics, each as its reference implementation makes them. */

/** What Python's `str.split` splits on: U+001C to U+001F and U+0085 too, and not U+FEFF. */
// eslint-disable-next-line no-control-regex
const NOT_SPACE = /[^\p{White_Space}\x1c-\x1f]+/gu;

export function spaceSeparated(text: string): string[] {
  return text.match(NOT_SPACE) ?? [];
}

function withoutMarkup(text: string): string {
  if (!/[<&\n]/.test(text)) return text;
  return text
    .replaceAll('<skipped>', '')
    .replaceAll('-\n', '')
    .replaceAll('&quot;', '"')
    .replaceAll('&amp;', '&')
    .replaceAll('&lt;', '<')
    .replaceAll('&gt;', '>');
}

/** The `13a` rules of WMT's mteval script, sacrebleu's default. */
export function mtevalTokens(text: string): string[] {
  return spaceSeparated(
    ` ${withoutMarkup(text.trimEnd())} `
      .replace(/[!-&(-+/:-@[-`{-~]/g, ' $& ')
      .replace(/(\D)([.,])/g, '$1 $2 ')
      .replace(/([.,])(\D)/g, ' $1 $2')
      .replace(/-(?<=\d-)/g, ' - '),
  );
}

/** Runs of ASCII letters and digits, lower-cased, as `rouge_score` takes them. */
export function rougeTokens(text: string): string[] {
  return text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
}

/** Each run of `n` tokens, joined by spaces. */
export function ngrams(tokens: readonly string[], n: number): readonly string[] {
  if (n === 1) return tokens;
  const grams: string[] = [];
  for (let start = 0; start + n <= tokens.length; start++) {
    let gram = tokens[start];
    for (let step = 1; step < n; step++) gram += ` ${tokens[start + step]}`;
    grams.push(gram);
  }
  return grams;
}
