/** How many columns of a terminal a text takes. */

/** Text whose every character takes one column. Unicode's tables take a while to load, and it needs none. */
const PLAIN = /^[ -~─]*$/;

/**
 * A letter with its accents is one character, and so is an emoji that is made of several. Intl.Segmenter would do, but
 * in Node 20 its time grows with the square of a text's length.
 */
function charactersOf(text: string): string[] {
  return text.match(/\p{RI}{2}|.(?:\p{M}|\p{Emoji_Modifier}|\u200d\p{Extended_Pictographic})*/gsu) ?? [];
}

/** East Asian characters and emoji take two columns. Accents and joiners take none. */
function characterWidth(character: string): number {
  if (/[\u2e80-\ud7a3\uff00-\uff60\u{20000}-\u{3fffd}\p{Emoji_Presentation}]|\ufe0f/u.test(character)) return 2;
  return [...character.replace(/[\p{Mn}\p{Cf}]/gu, '')].length;
}

export function cellWidth(text: string): number {
  return PLAIN.test(text) ? text.length : charactersOf(text).reduce((sum, each) => sum + characterWidth(each), 0);
}

/** Text that is too long for its column goes on in the next line, after a space if it can, so that none of it is cut. */
export function fold(text: string, width: number): string[] {
  if (cellWidth(text) <= width) return [text];
  const lines: string[] = [];
  let [line, used] = ['', 0];
  for (const character of charactersOf(text)) {
    const size = characterWidth(character);
    while (used + size > width && line !== '') {
      const end = character === ' ' ? line.length : line.lastIndexOf(' ') + 1 || line.length;
      lines.push(line.slice(0, end).trimEnd());
      line = line.slice(end);
      used = cellWidth(line);
    }
    if (line === '' && character === ' ') continue;
    line += character;
    used += size;
  }
  return line === '' ? lines : [...lines, line];
}
