import type { Output } from '../table.js';

/** JSON leaves these as they are, and a terminal would act on them. */
const stringify = (value: unknown): string =>
  JSON.stringify(value).replace(/[\x7f-\x9f]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);

/** One line for each field, and for each item of a list, so that a million rows are never one string. */
export function* json({ json: result }: Output): Generator<string> {
  let separator = '{\n';
  for (const [name, value] of Object.entries(result) as [string, unknown][]) {
    if (value === undefined) continue;
    yield `${separator}  ${stringify(name)}: `;
    separator = ',\n';
    if (typeof value !== 'object' || value === null || !(Symbol.iterator in value)) {
      yield stringify(value);
      continue;
    }
    let opening = '[';
    for (const item of value as Iterable<unknown>) {
      yield `${opening}\n    ${stringify(item)}`;
      opening = ',';
    }
    yield opening === '[' ? '[]' : '\n  ]';
  }
  yield '\n}\n';
}
