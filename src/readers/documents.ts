import { InputError } from '../errors.js';
import type { LocatedRecord } from './containers/container.js';
import { decoded, isObject, type Json, objectsIn } from './fields/literals.js';
import { plainName, quoted, ROLES } from './fields/names.js';
import { hasNames, isPath, valueAt } from './fields/paths.js';

const MULTIWOZ_ID = /^(p?mul|s?sng|woz)\d+(\.json)?$/i;
const SYSTEM_NAMES = ['system', ...ROLES.system];
const DIALOG_NAMES = ['dialog', ...ROLES.dialog];

/** Each finds the rows in one tool's document, and nothing in any other. */
const DOCUMENTS: readonly ((document: Json) => unknown)[] = [
  function openTelemetry(document) {
    const resources = valueAt(document, 'resource_spans | batches');
    return resources && valueAt(resources, '[].scope_spans[].spans');
  },
  function promptfoo({ results }) {
    return isObject(results) && hasNames(results, 'stats') ? results.results : undefined;
  },
  function inspect(document) {
    return valueAt(document.eval, 'task') === undefined ? undefined : (document.samples ?? []);
  },
  function deepEval(document) {
    const run = isObject(document.testRunData) ? document.testRunData : document;
    if (!hasNames(run, 'test_cases', 'conversational_test_cases')) return undefined;
    return ['test_cases', 'conversational_test_cases'].flatMap((name) => objectsIn(valueAt(run, name)));
  },
  function langfuse({ observations: given, ...rest }) {
    const observations = objectsIn(given ?? valueAt(rest.trace, 'observations'));
    if (!observations.some((each) => hasNames(each, 'trace_id', 'type'))) return undefined;
    const trace = objectsIn([rest.trace, rest]).find((each) => hasNames(each, 'id'));
    return [trace && { ...trace, observations: [] }, ...observations];
  },
  function langSmith(document) {
    const runs = objectsIn(document.runs ?? [document]);
    return runs.some((run) => hasNames(run, 'run_type')) ? flattened(runs, 'child_runs') : undefined;
  },
  function rasa({ sender_id, events }) {
    return sender_id !== undefined && objectsIn(events).some(({ event }) => event) ? events : undefined;
  },
  function openAssistant({ message_tree_id, prompt }) {
    const root = message_tree_id === undefined ? undefined : decoded(prompt);
    if (!isObject(root)) return undefined;
    return flattened([root], 'replies').map((message) => ({ message_tree_id, ...message }));
  },
  function openAiList({ object, data }) {
    return object === 'list' ? data : undefined;
  },
  function multiWoz(document) {
    if (!Object.keys(document).every((name) => MULTIWOZ_ID.test(name))) return undefined;
    const rows = Object.entries(document).flatMap(([dialog, turns]) =>
      objectsIn(turns).map((row) => ({ dialog, ...row })),
    );
    return rows.length > 0 ? rows : undefined;
  },
];

/** The rows inside a record that is a whole document, or else the record itself. `path` is the user's `--rows`. */
export function rowsInside(record: LocatedRecord, path: string | undefined): LocatedRecord[] {
  const { line, fields: document } = record;
  if (path !== undefined) {
    return rowsAt(document, path).map((row) => ({ line, fields: withNamesOf(document, row), document }));
  }
  if (typeof document.response === 'string' || 'messages' in document) return [record];
  for (const find of DOCUMENTS) {
    const rows = find(document);
    if (Array.isArray(rows)) return objectsIn(rows).map((fields) => ({ line, fields, document }));
  }
  return [record];
}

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

function rowsAt(document: Json, path: string): Json[] {
  const rows = decoded(Object.hasOwn(document, path) ? document[path] : valueAt(document, path));
  if (Array.isArray(rows) && rows.every(isObject)) return rows;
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
function flattened(nodes: readonly Json[], children: string): Json[] {
  return nodes.flatMap(({ [children]: below, ...node }) => [node, ...flattened(objectsIn(below), children)]);
}
