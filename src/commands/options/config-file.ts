import { InputError, messageOf } from '../../errors.js';
import { isObject, type Json } from '../../readers/fields/literals.js';
import { countLineBreaks } from '../../readers/io/text.js';
import { readTextFile } from '../../text/decode.js';

/** The options in a `--config` file, not yet checked. */
export async function readConfig(file: string): Promise<Json> {
  const config = await readJsonFile(file, '--config takes one JSON object');
  if (!isObject(config)) throw new InputError('a config file has to hold one JSON object of options', { file });
  if ('config' in config)
    throw new InputError('a config file cannot name another (give --config once for each)', { file });
  if ('dryRun' in config)
    throw new InputError('a config file cannot ask for a dry run, which checks nothing (give --dry-run)', { file });
  if ('accept' in config)
    throw new InputError('a config file cannot accept every change (give --accept when you mean it)', { file });
  delete config.$schema;
  return config;
}

/** A small file of JSON that a person wrote. `remedy` says what it has to hold. */
export async function readJsonFile(file: string, remedy: string): Promise<unknown> {
  let text: string;
  let json: unknown;
  try {
    text = await readTextFile(file);
    json = JSON.parse(text);
  } catch (error) {
    throw new InputError(`cannot be read as JSON: ${messageOf(error)} (${remedy})`, { file });
  }
  refuseRepeatedKeys(text, file);
  return json;
}

/** `JSON.parse` keeps only the last of two equal keys, which would drop a gate without a word. */
function refuseRepeatedKeys(json: string, file: string): void {
  const openObjects: Set<string>[] = [];
  for (const { 0: token, 1: text, 2: colon, index } of json.matchAll(/("(?:[^"\\]|\\.)*")(\s*:)?|[{}]/g)) {
    if (token === '{') openObjects.unshift(new Set());
    if (token === '}') openObjects.shift();
    if (!colon) continue;
    const key = JSON.parse(text) as string;
    if (openObjects[0].has(key)) {
      const problem = `"${key}" is given twice, and only the last would count (give it once, with a list for several values)`;
      throw new InputError(problem, { file, line: 1 + countLineBreaks(json.slice(0, index)) });
    }
    openObjects[0].add(key);
  }
}
