/** From the first opening bracket to the last closing one, in a code fence or not. */
const BRACKETED = /^([^[{]*?)(?:```(?:json)?\s*)?([[{].*[\]}])(?:\s*```)?/s;

/** A reply in JSON says its texts, and not the names of its fields. This gives those texts, as paragraphs, in its place. */
export function withoutJson(text: string): string {
  return text.replace(BRACKETED, (whole, before: string, json: string) => {
    const texts: string[] = [];
    try {
      JSON.parse(json, (_, value: unknown) => typeof value === 'string' && texts.push(value));
    } catch {
      return whole;
    }
    return texts.length > 0 ? [before, ...texts, ''].join('\n\n') : whole;
  });
}
