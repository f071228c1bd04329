import { distance } from 'fastest-levenshtein';
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { InputError, messageOf } from '../../errors.js';
import { CUSTOM, placeInPlugin, type Plugin, pluginMetric } from '../../metrics/custom.js';
import type { Metric } from '../../metrics/metric.js';
import { isObject } from '../../readers/fields/literals.js';
import { unreadable } from '../../readers/io/open.js';

const EXAMPLE =
  "{ id: 'custom.questions', direction: 'higher', range: [0, 1], score: ({ response }) => Number(response.includes('?')) }";

/** What each field of a plugin has to be. All but `id` and `score` may be left out. */
const FIELDS: Record<keyof Plugin, [expected: string, holds: (value: unknown) => boolean]> = {
  id: [
    `a name such as ${CUSTOM}questions, of letters, digits, _, - and dots`,
    (id) => typeof id === 'string' && /^custom\.[\p{L}\p{N}_.-]+$/u.test(id),
  ],
  score: ['a function', (score) => typeof score === 'function'],
  direction: [
    'higher, lower or none',
    (direction) => [undefined, 'higher', 'lower', 'none'].includes(direction as string),
  ],
  range: ['the lowest and the highest value, such as [0, 1]', (range) => range === undefined || isRange(range)],
  description: ['a text', (text) => ['undefined', 'string'].includes(typeof text)],
  version: ['a text or a number', (version) => ['undefined', 'string', 'number'].includes(typeof version)],
};

const isRange = (range: unknown): boolean =>
  Array.isArray(range) &&
  range.length === 2 &&
  range.every((bound) => typeof bound === 'number') &&
  range[0] < range[1];

/** A checkout on Windows changes the line ends, but not the code. */
const digestOf = (code: string): string =>
  createHash('sha256').update(code.replaceAll('\r\n', '\n')).digest('hex').slice(0, 16);

/** The metrics of the `plugin` option. This is the only place where a user's code is loaded. */
export async function loadPlugins(given: readonly (string | Plugin)[] = []): Promise<Metric[]> {
  const metrics: Metric[] = [];
  const distinct = new Map(given.map((item) => [typeof item === 'string' ? resolve(item) : item, item]));
  for (const item of distinct.values()) {
    const origin = typeof item === 'string' ? item : 'the plugin option';
    const { exported, digest } =
      typeof item === 'string' ? await importFile(item) : { exported: item, digest: undefined };
    for (const plugin of Array.isArray(exported) && exported.length > 0 ? (exported as unknown[]) : [exported]) {
      checkPlugin(plugin, origin);
      if (metrics.some(({ id }) => id === plugin.id))
        throw new InputError(`${plugin.id} is defined twice (rename one)`, { file: origin });
      metrics.push(pluginMetric(plugin, origin, digest));
    }
  }
  return metrics;
}

async function importFile(file: string): Promise<{ exported: unknown; digest: string }> {
  const code = await readFile(file, 'utf8').catch((error: unknown) => Promise.reject(unreadable(error, file)));
  const digest = digestOf(code);
  try {
    // With the digest in its address, a file that was edited since an earlier call is loaded again.
    const module = (await import(`${pathToFileURL(file).href}?${digest}`)) as { default?: unknown };
    return { exported: module.default, digest };
  } catch (error) {
    const remedy = `"node ${file}" shows more; a plugin is an ES module, which is safest with the ending .mjs`;
    throw new InputError(`this plugin cannot be loaded: ${messageOf(error)}${placeInPlugin(error)} (${remedy})`, {
      file,
    });
  }
}

function checkPlugin(plugin: unknown, origin: string): asserts plugin is Plugin {
  if (!isObject(plugin)) {
    throw new InputError(`a plugin has to be a metric, or a list of them, as in: export default ${EXAMPLE}`, {
      file: origin,
    });
  }
  // A misspelt "direction" would take the metric out of every baseline check.
  for (const name of Object.keys(plugin).filter((key) => !Object.hasOwn(FIELDS, key))) {
    const meant = Object.keys(FIELDS).find(
      (field) => !(field in plugin) && field !== 'id' && distance(name, field) <= 2,
    );
    if (meant) throw new InputError(`a plugin has no field "${name}" (did you mean "${meant}"?)`, { file: origin });
  }
  for (const [name, [expected, holds]] of Object.entries(FIELDS)) {
    if (!holds(plugin[name]))
      throw new InputError(`a plugin's "${name}" must be ${expected}, not ${inspect(plugin[name])}`, { file: origin });
  }
}
