/** Users' text stays text: one function for each place where it could become something else. */

/** Control characters but tab and line breaks, and those that reorder what is shown around them. */
const INVISIBLE = /(?![\t\n\r])[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

function showInvisible(text: string): string {
  return text.replace(INVISIBLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** One line that a terminal only prints. */
export function escapeTerminal(text: string): string {
  return showInvisible(text).replace(/[\t\n\r]+/g, ' ');
}

/** GitHub Actions runs a printed line that starts with `::` as a command, and also `##[` wherever it stands. */
export function escapeCommands(lines: string): string {
  return lines.replace(/^([^\S\n\r]*:)(?=:)/gm, '$1 ').replace(/##(?=\w*\[)/g, '## ');
}

/** An underscore inside a word, as in `distinct_1`, starts no emphasis, so it is left as it is. */
export function escapeMarkdown(text: string): string {
  return escapeTerminal(text)
    .replace(/[\\`*[\]|~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#+-]/gu, '\\$&')
    .replace(/[&<>]/g, escapeXml);
}

const LATEX_WORDS: Record<string, string> = {
  '\\': 'textbackslash',
  '~': 'textasciitilde',
  '^': 'textasciicircum',
  '<': 'textless',
  '>': 'textgreater',
  '|': 'textbar',
  '`': 'textasciigrave',
};

export function escapeLatex(text: string): string {
  return (
    escapeTerminal(text)
      .replace(/[\\~^<>|`#$%&_{}]/g, (character) =>
        character in LATEX_WORDS ? `\\${LATEX_WORDS[character]}{}` : `\\${character}`,
      )
      // TeX prints a straight quotation mark as a closing one, and babel may read it as an accent.
      .replace(/(?<=^|[\s([])"/g, '\\textquotedblleft{}')
      .replaceAll('"', '\\textquotedblright{}')
      // Two of these would be joined into a dash or a quotation mark.
      .replace(/([-',])(?=\1)/g, '$1{}')
      // At the start of a row, these would be read as arguments of the line break before it.
      .replace(/^[[*]/, '{$&}')
  );
}

const XML_ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

/** For XML and HTML, in text and in attributes. */
export function escapeXml(text: string): string {
  return showInvisible(text).replace(/[&<>"']/g, (character) => XML_ENTITIES[character]);
}

/** A CSV field. An apostrophe in front keeps a spreadsheet from running it as a formula. */
export function escapeCsv(text: string): string {
  const inert = showInvisible(text).replace(/^[=+\-@\t\r]/, "'$&");
  return /[",\n\r]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
