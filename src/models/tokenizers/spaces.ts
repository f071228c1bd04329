/** Python's `str.isspace`. Unlike `\s`, it has U+001C to U+001F and U+0085, and lacks U+FEFF. */
export function isPythonSpace(character: string): boolean {
  return /\p{White_Space}/u.test(character) || (character >= '\x1c' && character <= '\x1f');
}

export function stripStart(text: string): string {
  let start = 0;
  while (start < text.length && isPythonSpace(text[start])) start++;
  return text.slice(start);
}

export function stripEnd(text: string): string {
  let end = text.length;
  while (end > 0 && isPythonSpace(text[end - 1])) end--;
  return text.slice(0, end);
}

export function stripAsPython(text: string): string {
  return stripStart(stripEnd(text));
}
