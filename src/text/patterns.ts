/** Users' own regular expressions, which are run under a time limit, since one that backtracks could take years. */
import { createContext, Script } from 'node:vm';
import { codeOf, InputError, type Location, messageOf } from '../errors.js';

const SECONDS = 2;

/** Forms from other tools, which JavaScript would take for plain letters, so that the pattern would never match. */
const FOREIGN_FORMS: [RegExp, remedy: string][] = [
  [/^\/.+\/g?[ims]+g?$/s, 'leave out the slashes, and put the flags first, as in (?i)refund'],
  [/(?<!\\)(?:\\\\)*\\[AZz]/, String.raw`write ^ for \A, and $ for \Z`],
  [/\[:[a-z]+:\]/, 'write a class as a range, as in [0-9]'],
];

let matching: { script: Script; context: Record<string, unknown> } | undefined;

/** A pattern in JavaScript's syntax. It may start with flags, as in `(?i)refund`. */
export function compilePattern(pattern: string, where?: Location): RegExp {
  const [, flags = '', source] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(pattern)!;
  const remedy = FOREIGN_FORMS.find(([form]) => form.test(source))?.[1];
  if (remedy) throw new InputError(`the pattern ${pattern} is in another tool's syntax (${remedy})`, where);
  try {
    // Unicode mode refuses harmless escapes such as \-, so it is used only where the pattern needs it.
    return new RegExp(source, /\\[pPu]\{|[\ud800-\udfff]/.test(source) ? `${flags}u` : flags);
  } catch (error) {
    throw new InputError(`${messageOf(error)} (put a backslash before a sign that is meant literally)`, where);
  }
}

/** The first part of a text that matches. */
export function firstMatch(pattern: RegExp, text: string, where: Location): string | undefined {
  const { script, context } = (matching ??= {
    script: new Script('pattern.exec(text)?.[0]'),
    context: createContext(),
  });
  try {
    return script.runInContext(Object.assign(context, { pattern, text }), { timeout: 1000 * SECONDS }) as
      string | undefined;
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new InputError(
      `the pattern ${String(pattern)} took more than ${SECONDS} seconds on this reply (avoid a repetition inside another, as in (a+)+)`,
      where,
    );
  }
}
