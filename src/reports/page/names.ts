/** The text on one line, with nothing that an SVG file cannot hold. */
export const oneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ');

/** Cuts names to about `most` characters, and keeps of each the part that tells it from the others. */
export function shortNames(names: readonly string[], most: number): string[] {
  const head = Math.floor(most / 3);
  const tail = most - head - 1;
  const spelt = names.map((name) => [...oneLine(name)]);
  const cut = (letters: string[], from: number): string => {
    if (letters.length <= most) return letters.join('');
    const start = Math.max(head, Math.min(from, letters.length - tail));
    const kept = [...letters.slice(0, head), start > head ? '…' : '', ...letters.slice(start, start + tail)];
    return kept.join('') + (start + tail < letters.length ? '…' : '');
  };
  const ends = spelt.map((letters) => cut(letters, Infinity));
  const labels = spelt.map((letters, place) => {
    const alike = spelt.filter((_, other) => ends[other] === ends[place]);
    const differsAt = letters.findIndex((letter, at) => alike.some((other) => other[at] !== letter));
    return differsAt < 0 ? ends[place] : cut(letters, differsAt - 2);
  });
  return labels.map((label, place) => {
    const twins = [...labels.keys()].filter((other) => labels[other] === label);
    return twins.length > 1 ? `${label} (${twins.indexOf(place) + 1})` : label;
  });
}
