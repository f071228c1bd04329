/** Reads `expect`. What is not understood is refused, since it would otherwise hold without being checked. */
import { InputError } from '../../errors.js';
import type { Expectations, ExpectedCall } from '../../hierarchy/call.js';
import { suggest } from '../../suggest.js';
import { decoded, isObject, type Json } from './literals.js';
import { quoted } from './names.js';
import { isAbsent, textOf, wrongType } from './values.js';

/** Each gives `undefined` for a value that demands nothing. */
type Readers = Record<string, (given: unknown, path: string) => unknown>;

const DEMANDS: Readers = {
  contains: texts,
  not_contains: texts,
  matches: texts,
  json: flag,
  tool: texts,
  calls: (given, path) => [given].flat().map((call) => expectedCall(call, path)),
  in_order: flag,
  no_other_calls: (given, path) => (typeof given === 'boolean' ? flag(given, path) : texts(given, path)),
};

const OF_TURNS: Readers = { ...DEMANDS, dialog: (given, path) => demandsIn(given, path, DEMANDS) };

/** A value that is no object is only metadata. */
export function expectationsOf(given: unknown): Expectations | undefined {
  const value = decoded(given);
  if (typeof value === 'string' && /^\s*\{/.test(value)) throw malformedExpectation();
  return isObject(value) ? demandsIn(value, 'expect', OF_TURNS) : undefined;
}

export function malformedExpectation(): InputError {
  return new InputError(
    '"expect" has to be an object, such as {"contains": "refund"}: mend it, or ignore it with --map expect=',
  );
}

/** The last turn's own expectations, with those of its whole dialog. */
export function withDialogExpectations(own: Expectations | undefined, ofDialog: Expectations): Expectations {
  const { dialog: stated, ...others } = ofDialog;
  if (stated ?? own?.dialog)
    throw new InputError('the dialog has an "expect" of its own, so move what "expect.dialog" holds there');
  return { ...own, dialog: others };
}

/** Refuses an object that has other keys than these. */
export function checkKeys(fields: Json, known: readonly string[], what: string): void {
  const unknown = Object.keys(fields).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw new InputError(
    `${what} has no key ${quoted([unknown])} (${suggest(unknown, known, `use ${known.join(', ')}`)})`,
  );
}

function demandsIn(given: unknown, path: string, readers: Readers): Expectations | undefined {
  if (!isObject(given)) throw wrongType(path, 'an object', given);
  checkKeys(given, Object.keys(readers), quoted([path]));
  const entries = Object.entries(given)
    .map(([name, wanted]) => [name, isAbsent(wanted) ? undefined : readers[name](wanted, `${path}.${name}`)] as const)
    .filter(([, demand]) => demand !== undefined);
  const demands: Expectations = Object.fromEntries(entries);
  if (demands.in_order && !demands.calls)
    throw new InputError(`"${path}.in_order" is the order of "calls", which is missing (add it, or remove "in_order")`);
  return entries.length > 0 ? demands : undefined;
}

function texts(given: unknown, path: string): string[] | undefined {
  const all = [given].flat().map((text) => (typeof text === 'number' ? String(text) : textOf(text, path)));
  return all.length > 0 ? all : undefined;
}

function flag(given: unknown, path: string): true | undefined {
  if (typeof given !== 'boolean') throw wrongType(path, 'true or false', given);
  return given || undefined;
}

function expectedCall(given: unknown, path: string): ExpectedCall {
  const call = typeof given === 'string' ? { name: given } : given;
  if (!isObject(call) || typeof call.name !== 'string' || !call.name)
    throw wrongType(path, 'a list of {"name": ..., "arguments": ...}', given);
  checkKeys(call, ['name', 'arguments'], `a call in ${quoted([path])}`);
  const wanted = decoded(call.arguments);
  if (isAbsent(wanted)) return { name: call.name };
  if (!isObject(wanted)) throw wrongType(`${path}.arguments`, 'an object', wanted);
  return { name: call.name, arguments: wanted };
}
