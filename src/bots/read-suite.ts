import { type Observer, UNOBSERVED } from '../observer.js';
import { isObject } from '../readers/fields/literals.js';
import { unreadable } from '../readers/io/open.js';
import { type Input, readCorpus, type ReadOptions } from '../readers/read.js';
import { readTextFile } from '../text/decode.js';
import { replayOf } from './replay.js';
import type { Script } from './script.js';
import { parseSuite, scriptsOf } from './suite.js';

/** The path of a suite, a suite as an object, or any input. */
export type Suite = Input | { readonly dialogs: readonly object[]; readonly [key: string]: unknown };

/** A JSON file that lacks one of these is a log. */
const MARKS_OF_A_SUITE = [/^\s*\{/, /"dialogs"\s*:\s*\[/, /"user"\s*:/];

export async function readSuite(suite: Suite, options: ReadOptions, observer: Observer): Promise<Script[]> {
  if (isObject(suite)) return scriptsOf(suite);
  if (typeof suite === 'string' && /\.(ya?ml|json)$/i.test(suite) && !(options.rows ?? options.inputFormat)) {
    const text = await readTextFile(suite).catch((error: unknown) => Promise.reject(unreadable(error, suite)));
    if (!/\.json$/i.test(suite) || MARKS_OF_A_SUITE.every((mark) => mark.test(text))) return parseSuite(text, suite);
  }
  // Most of the readers' notes are about the logged replies, which are not used. Those about what was read are kept.
  const note: Observer['note'] = (message) => void (/--map|skipped/.test(message) && observer.note(message));
  const reading = { ...options, repliesAreOptional: true };
  return replayOf(await readCorpus(suite, reading, { ...UNOBSERVED, note, signal: observer.signal }));
}
