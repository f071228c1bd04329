/** The mask of private data, which in place of a number stands outside any quotes. */
const MASK = /\[(?:an?|another) [^\]"]+\]/g;
const TOKEN = new RegExp(String.raw`"(?:[^"\\]|\\.)*"|${MASK.source}|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+`, 'g');

/**
 * Sets JSON, or a call with JSON as its arguments, on indented lines. Only white space changes, since parsing would round
 * a long id and shorten `1.10`. Any other text, and a single value, stays as it is.
 */
export function laidOut(text: string): string {
  const [, name = '', json = '', end = ''] = /^([^\s(]+\()?([{[].*[}\]])(\)?)\s*$/s.exec(text) ?? [];
  try {
    JSON.parse(json.replace(MASK, '0'));
  } catch {
    return text;
  }
  const tokens = [...json.match(TOKEN)!];
  if (tokens.length <= '{a:b}'.length && !tokens.includes(',')) return text;
  let depth = 0;
  const newLine = (step: number): string => `\n${'  '.repeat((depth += step))}`;
  const parts = tokens.map((token) => {
    if (token === '{' || token === '[') return token + newLine(1);
    if (token === '}' || token === ']') return newLine(-1) + token;
    return token === ',' ? token + newLine(0) : token === ':' ? ': ' : token;
  });
  return name + parts.join('') + end;
}
