import type { OptionValues } from '../metrics/options.js';

const escape = (value: unknown): string => String(value).replace(/[%|]/g, encodeURIComponent);

/** `name:value` fields joined by bars. A field that is `null` is left out, so that a new option need not change it. */
export function formatSignature(fields: Readonly<OptionValues>): string {
  return Object.entries(fields)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => `${name}:${escape(value)}`)
    .join('|');
}

export function parseSignature(signature: string): Map<string, string> {
  return new Map(
    signature.split('|').map((part) => {
      const colon = part.indexOf(':');
      return [part.slice(0, colon), decodeURIComponent(part.slice(colon + 1))];
    }),
  );
}

/** Each field in which two signatures differ, as `layer: 10 against 9`. */
export function signatureDifferences(a: string, b: string): string[] {
  const [first, second] = [parseSignature(a), parseSignature(b)];
  return [...new Set([...first.keys(), ...second.keys()])]
    .filter((name) => first.get(name) !== second.get(name))
    .map((name) => `${name}: ${first.get(name) ?? 'unset'} against ${second.get(name) ?? 'unset'}`);
}
