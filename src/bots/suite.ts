/** Reads dialeval's own form of a suite, which schemas/suite.schema.json describes. */
import type * as Yaml from 'yaml';
import { InputError, type Location, messageOf } from '../errors.js';
import type { Expectations } from '../hierarchy/call.js';
import { loadDependency } from '../package.js';
import { checkKeys, expectationsOf, withDialogExpectations } from '../readers/fields/expectations.js';
import { isObject, type Json } from '../readers/fields/literals.js';
import { isAbsent, textOf, wrongType } from '../readers/fields/values.js';
import { compilePattern } from '../text/patterns.js';
import { type Script, type ScriptedTurn, withNames } from './script.js';

type Path = readonly (string | number)[];
/** What a suite or a dialog hands down to its turns. */
type Shared = Pick<ScriptedTurn, 'instructions' | 'knowledge' | 'meta'>;

const SHARED_KEYS = ['instructions', 'knowledge', 'meta'];
const TEXT_KEYS = /^(id|user|instructions|knowledge|reference|contains|not_contains|matches|tool|name)$/;

/** A suite's text. JSON is YAML too. */
export function parseSuite(text: string, file: string): Script[] {
  const { isNode, LineCounter, parseDocument } = loadDependency<typeof Yaml>('yaml');
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset = 0): Location => ({ file, line: lineCounter.linePos(offset).line });
  const invalid = (problem: string, offset?: number): InputError =>
    new InputError(`${problem} (a text that has ": " or " #" in it, or starts with a sign, needs quotes)`, at(offset));
  const problem = [...document.errors, ...document.warnings].at(0);
  if (problem) throw invalid(`not valid YAML: ${problem.message}`, problem.pos[0]);
  keepTextsAsWritten(document, invalid);
  let suite: unknown;
  try {
    suite = document.toJS({ maxAliasCount: 100_000 });
  } catch (error) {
    throw invalid(`not valid YAML: ${messageOf(error)}`);
  }
  return scriptsOf(suite, (path) => {
    const node = document.getIn(path, true);
    return isNode(node) ? at(node.range?.[0]) : { file };
  });
}

/** YAML would read the user's `0042` as 42, and `Where is order #7?` as far as the word "order". */
function keepTextsAsWritten(document: Yaml.Document, invalid: (problem: string, offset?: number) => Error): void {
  const { isScalar, visit } = loadDependency<typeof Yaml>('yaml');
  visit(document, {
    Scalar(place, node, ancestors) {
      if (place === 'key' || node.type !== 'PLAIN') return;
      if (/^[^\s#]/.test(node.comment ?? ''))
        throw invalid(`YAML takes "#${node.comment}" for a comment`, node.range?.[0]);
      const keys = ancestors.flatMap((each) => ('key' in each && isScalar(each.key) ? String(each.key.value) : []));
      const isData = keys.some((key) => key === 'arguments' || key === 'meta');
      if (!isData && node.value !== null && TEXT_KEYS.test(keys.at(-1) ?? '')) node.value = node.source;
    },
  });
}

/** A suite as an object. `locate` says where a part of it stands in its file. */
export function scriptsOf(suite: unknown, locate?: (path: Path) => Location): Script[] {
  function read<Result>(
    given: unknown,
    path: Path,
    what: string,
    keys: string[],
    step: (fields: Json) => Result,
  ): Result {
    try {
      if (!isObject(given)) throw new InputError(`${what} has to be an object with "${keys[0]}"`);
      checkKeys(given, [...keys, ...SHARED_KEYS], what);
      return step(given);
    } catch (error) {
      throw error instanceof InputError && !error.location ? new InputError(error.problem, locate?.(path)) : error;
    }
  }

  const names = new Set<string>();
  function dialogOf(fields: Json, path: Path, ofSuite: Shared): Omit<Script, 'name'> & { name?: string } {
    const name = textsOf(fields.id, 'id')?.join().trim() || undefined;
    if (name !== undefined && names.size === names.add(name).size)
      throw new InputError(`two dialogs have the id "${name}" (rename one)`);
    const shared = sharedOf(fields, ofSuite);
    const turns = itemsOf(fields, 'turns').map((turn, place) =>
      read(turn, [...path, 'turns', place], 'a turn', ['user', 'reference', 'expect'], (own) =>
        turnOf(own, place + 1, shared),
      ),
    );
    const [last, expect] = [turns[turns.length - 1], expectOf(fields.expect)];
    return {
      name,
      turns: expect ? turns.with(-1, { ...last, expect: withDialogExpectations(last.expect, expect) }) : turns,
    };
  }

  return read(suite, [], 'a suite', ['dialogs', '$schema'], (fields) => {
    const shared = sharedOf(fields, {});
    const dialogs = itemsOf(fields, 'dialogs').map((dialog, place) => {
      const path = ['dialogs', place];
      return read(dialog, path, 'a dialog', ['turns', 'id', 'expect'], (own) => dialogOf(own, path, shared));
    });
    return withNames(dialogs);
  });
}

function turnOf(fields: Json, number: number, ofDialog: Shared): ScriptedTurn {
  const said = textsOf(fields.user, 'user')?.map((content) => ({ role: 'user' as const, content }));
  if (!said?.length) throw new InputError('a turn needs "user", which is what is said to the bot');
  const references = textsOf(fields.reference, 'reference');
  return { number, said, references, expect: expectOf(fields.expect), ...sharedOf(fields, ofDialog) };
}

function sharedOf({ instructions, knowledge, meta }: Json, above: Shared): Shared {
  if (!isAbsent(meta) && !isObject(meta)) throw wrongType('meta', 'an object', meta);
  return {
    instructions: textsOf(instructions, 'instructions')?.join('\n') ?? above.instructions,
    knowledge: textsOf(knowledge, 'knowledge') ?? above.knowledge,
    meta: { ...above.meta, ...meta },
  };
}

/** A bad pattern is found here, before the bot is asked anything. */
function expectOf(given: unknown): Expectations | undefined {
  if (!isAbsent(given) && !isObject(given)) throw wrongType('expect', 'an object such as {contains: refund}', given);
  const expect = expectationsOf(given);
  for (const pattern of [expect, expect?.dialog].flatMap((each) => each?.matches ?? [])) compilePattern(pattern);
  return expect;
}

function itemsOf(fields: Json, name: string): unknown[] {
  const items = fields[name];
  if (!Array.isArray(items) || items.length === 0)
    throw new InputError(`"${name}" has to be a list with an item or more`);
  return items;
}

function textsOf(given: unknown, name: string): string[] | undefined {
  if (isAbsent(given)) return undefined;
  return [given].flat().map((text) => (typeof text === 'number' ? String(text) : textOf(text, name)));
}
