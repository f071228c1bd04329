import { InputError } from '../errors.js';
import type { LocatedRecord } from './containers/container.js';
import { decoded, isObject, type Json, objectsIn } from './fields/literals.js';
import { plainName, quoted, ROLES } from './fields/names.js';
import { isPath, valueAt } from './fields/paths.js';

const SYSTEM_NAMES = ['system', ...ROLES.system];
const DIALOG_NAMES = ['dialog', ...ROLES.dialog];

/** Gives a record a field for each of the paths that leads to a value. A column of that very name wins. */
export function withPaths(record: LocatedRecord, names: readonly string[]): LocatedRecord {
  const { fields, document } = record;
  const isColumn = (name: string): boolean => Object.keys(fields).some((own) => plainName(own) === plainName(name));
  const found = names
    .filter((name) => isPath(name) && !isColumn(name))
    .map((path): [string, unknown] => [path, valueAt(fields, path, document)])
    .filter(([, value]) => value !== undefined);
  return found.length > 0 ? { ...record, fields: { ...fields, ...Object.fromEntries(found) } } : record;
}

/** The rows to which the user's `--rows` leads. */
export function rowsAt(document: Json, path: string): Json[] {
  const rows = decoded(Object.hasOwn(document, path) ? document[path] : valueAt(document, path));
  if (Array.isArray(rows) && rows.every(isObject)) return rows.map((row) => withNamesOf(document, row));
  throw new InputError(`--rows ${path} leads to no list of objects (found ${quoted(Object.keys(document))})`);
}

/** A system or a dialog that is named beside a list holds for each row that names none. */
function withNamesOf(document: Json, row: Json): Json {
  const inherited = [SYSTEM_NAMES, DIALOG_NAMES]
    .filter((names) => !Object.keys(row).some((name) => names.includes(plainName(name))))
    .flatMap((names) => Object.entries(document).filter(([name]) => names.includes(plainName(name))))
    .filter(([, value]) => typeof value !== 'object');
  return { ...Object.fromEntries(inherited), ...row };
}

/** The nodes of some trees, each before its children. */
export function flattened(nodes: readonly Json[], children: string): Json[] {
  return nodes.flatMap(({ [children]: below, ...node }) => [node, ...flattened(objectsIn(below), children)]);
}
