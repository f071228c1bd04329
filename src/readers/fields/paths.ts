import { decoded, isObject, type Json } from './literals.js';
import { isAbsent } from './values.js';

const EVERY_ITEM = '*';
const parsedPaths = new Map<string, string[][]>();
const camelNames = new Map<string, string>();

/**
 * The value at a path such as `data.choices[0].text`. `[-1]` is the last item of a list, and `[]` every item. A path
 * leads into JSON inside a string, and through names that hold dots. `start_time` also finds `startTime`. Of several paths
 * with ` | ` between them, the first that leads to a value counts. One that starts with `$.` starts at the `document`.
 */
export function valueAt(start: unknown, path: string, document?: Json): unknown {
  for (const steps of alternativesOf(path)) {
    const value = steps[0] === '$' ? follow(document ?? start, steps, 1) : follow(start, steps, 0);
    if (!isAbsent(value)) return value;
  }
  return undefined;
}

/** Whether an object has each of these names, or its camelCase form, even if only with the value null. */
export function hasNames(fields: Json, ...names: string[]): boolean {
  return names.every((name) => Object.hasOwn(fields, name) || Object.hasOwn(fields, camelCase(name)));
}

export function isPath(name: string): boolean {
  return /[.[]/.test(name);
}

function alternativesOf(path: string): string[][] {
  let alternatives = parsedPaths.get(path);
  if (!alternatives) {
    const stepsOf = (one: string): string[] => one.replaceAll('[]', `.${EVERY_ITEM}`).match(/[^.[\]]+/g) ?? [];
    parsedPaths.set(path, (alternatives = path.split(' | ').map(stepsOf)));
  }
  return alternatives;
}

function follow(given: unknown, steps: readonly string[], place: number): unknown {
  if (place === steps.length) return given;
  const value = decoded(given);
  const step = steps[place];
  if (Array.isArray(value)) {
    if (step === EVERY_ITEM) return value.flatMap((item) => follow(item, steps, place + 1) ?? []);
    return /^-?\d+$/.test(step) ? follow(value.at(Number(step)), steps, place + 1) : undefined;
  }
  if (!isObject(value)) return undefined;
  for (let end = place + 1, name = step; end <= steps.length; name += `.${steps[end++]}`) {
    const key = Object.hasOwn(value, name) || end > place + 1 ? name : camelCase(name);
    const found = Object.hasOwn(value, key) ? follow(value[key], steps, end) : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}

export function camelCase(name: string): string {
  let camel = camelNames.get(name);
  if (camel === undefined) {
    camel = name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
    camelNames.set(name, camel);
  }
  return camel;
}
