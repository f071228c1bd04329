import { InputError, messageOf } from '../../errors.js';
import { isObject, type Json } from '../../readers/fields/literals.js';
import { countLineBreaks } from '../../readers/io/text.js';
import { readTextFile } from '../../text/decode.js';

/** The options in a `--config` file, not yet checked. */
export async function readConfig(file: string): Promise<Json> {
  let text: string;
  let config: unknown;
  try {
    text = await readTextFile(file);
    config = JSON.parse(text);
  } catch (error) {
    throw new InputError(`cannot be read as JSON: ${messageOf(error)} (--config takes one JSON object)`, { file });
  }
  if (!isObject(config)) throw new InputError('a config file has to hold one JSON object of options', { file });
  if ('config' in config)
    throw new InputError('a config file cannot name another (give --config once for each)', { file });
  refuseRepeatedKeys(text, file);
  delete config.$schema;
  return config;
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
