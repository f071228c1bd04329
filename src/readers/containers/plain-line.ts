/**
 * The cells of a line that is a whole record by the strict rules of CSV, or `undefined` for any other. Most lines are,
 * and the parser, which goes byte by byte, is far slower.
 */
export function cellsOfPlainLine(line: string, delimiter: string): string[] | undefined {
  const pieces = line.split(delimiter);
  if (!line.includes('"')) return pieces.map(detached);
  const cells: string[] = [];
  for (let place = 0; place < pieces.length; place++) {
    let cell = pieces[place];
    if (cell.startsWith('"')) {
      for (let quotes = quotesIn(cell); quotes % 2 === 1; quotes += quotesIn(pieces[place])) {
        if (++place === pieces.length) return undefined;
        cell += delimiter + pieces[place];
      }
      const inner = cell.slice(1, -1);
      if (!cell.endsWith('"') || inner.replaceAll('""', '').includes('"')) return undefined;
      cell = inner.replaceAll('""', '"');
    }
    cells.push(detached(cell));
  }
  return cells;
}

const quotesIn = (text: string): number => text.split('"').length - 1;

/** V8 keeps a whole stretch of the file in memory for as long as any piece of it is kept, so a text is copied. */
const detached = (cell: string): string => (cell.includes(' ') ? [cell[0], cell.slice(1)].join('') : cell);
