const BLOCK_MARKER = /^(?:>\s*)*(?:(?:```|~~~)[\w+#-]*$|[-+•]\s+(?:\[[ x]\]\s)?|\d{1,3}[.)]\s+(?=\S))?/u;
const LINK = /!?\[([^[\]]{0,300})\]\([^()\s]{0,2000}\)/gu;

export const hasWord = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);

/** Markdown's lines as running text. A heading, list item or table row ends a sentence. */
function flatten(text: string): string {
  const lines = text
    .split(/[\r\n]+/u)
    .map((line) => line.trim())
    .filter((line) => line !== '');
  if (lines.length < 2) return text.replace(LINK, '$1');
  const sentences = lines.map((line) => {
    const content = line
      .replace(BLOCK_MARKER, '')
      .replace(LINK, '$1')
      .replace(/^\||\|$|[*_`]/gu, '')
      .replaceAll('|', ',')
      .trim();
    const isBlock = /^[#|*]/u.test(line) || BLOCK_MARKER.exec(line)?.[0] !== '';
    return isBlock && !/[.!?:;,]$/u.test(content) ? `${content}.` : content;
  });
  return sentences.filter(hasWord).join(' ');
}

/**
 * One spelling for all the ways of writing a text: lower case, no Markdown or quotation marks, and the same spacing
 * around punctuation whether or not a tokeniser has been at it. The adapter was trained on this form.
 */
export function normalize(text: string): string {
  return flatten(
    text
      .replace(/\p{Cf}/gu, '')
      .normalize('NFKC')
      .toLowerCase(),
  )
    .replace(/[‘’]/gu, "'")
    .replace(/''|["“”`*_#~]/gu, ' ')
    .replace(/[^\p{L}\p{M}\p{N}\s]/gu, ' $& ')
    .replace(/\s+/gu, ' ')
    .replace(/ ' (s|m|d|t|ll|re|ve)(?![\p{L}\p{N}])/gu, "'$1")
    .replace(/ '(?= )/gu, '')
    .replace(/ n't\b/gu, "n't")
    .replace(/\b(can(?= not\b)|(?:gon|wan)(?= na\b)|got(?= ta\b)) /gu, '$1')
    .replace(/(?<=\d) ([.,:]) (?=\d)/gu, '$1')
    .replace(/ (?=[.,!?;:%)\]/-])|(?<=[$([/-]) /gu, '')
    .trim();
}
