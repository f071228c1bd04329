import { InputError } from '../../errors.js';
import { isObject, type Json, parseJson } from '../fields/literals.js';
import { linesOf } from '../io/text.js';
import type { Batch, ContainerInput, LocatedRecord, TextContainer } from './container.js';
import { JsonSplitter } from './json-splitter.js';

/** Comments, the fence around text that was copied from a chat or a README, and the labels of server-sent events. */
const PREAMBLE = /^(?:\s*(?:\/\/|```|event: ).*\n)*\s*(?:data: )?/;
const NO_RECORD = /^\s*(?:\/\/.*|```\w*\s*|event: .*|data: \[DONE\]\s*)?$/;
const JSON_START = /^(?:\{\s*["'}]|\[\s*(?:\/\/.*\n\s*)*[{[\]])/;
const WRAPPERS = /^(data|rows|records|results|items|examples|samples|dialogs|dialogues)$/;

function isJson(start: string, extension: string): boolean {
  return JSON_START.test(start) || /^(json|jsonl|ndjson)$/.test(extension);
}

/** One object per line, so that a broken line costs no other. */
export const jsonLines: TextContainer = {
  name: 'jsonl',
  cells: false,
  recognises(head, { file }) {
    const start = head.replace(PREAMBLE, '');
    if (!isJson(start, file.extension) || start.startsWith('[')) return false;
    const [first = '', second = ''] = start.split('\n').filter((line) => line.trim());
    const opensBlock = /^\{.*[{[,:]\s*$|^\{\s*$/.test(first) && !second.startsWith('{');
    return !opensBlock;
  },
  async *read(text, input) {
    const { file } = input;
    for await (const { first, lines } of linesOf(text, file.path)) {
      const batch: Batch[number][] = [];
      lines.forEach((line, offset) => {
        if (line[0] === '{' || !NO_RECORD.test(line)) addRecords(batch, trimmed(line), input, first + offset);
      });
      yield batch;
    }
  },
};

/** One array of objects, or indented objects one after another. */
export const json: TextContainer = {
  name: 'json',
  cells: false,
  recognises: (head, { file }) => isJson(head.replace(PREAMBLE, ''), file.extension),
  async *read(text, input) {
    const splitter = new JsonSplitter(input.file.path);
    for await (const chunk of text.chunks) {
      const batch: Batch[number][] = [];
      try {
        for (const { line, source } of splitter.split(chunk)) addRecords(batch, source, input, line);
      } finally {
        yield batch;
      }
    }
    splitter.end();
  },
};

/** Joining files leaves byte order marks inside; cutting up an array leaves commas. */
function trimmed(line: string): string {
  return line[0] === '{' && line.endsWith('}') ? line : line.trim().replace(/^data: |(?<=\}),$/g, '');
}

function addRecords(batch: (LocatedRecord | InputError)[], source: string, input: ContainerInput, line: number): void {
  try {
    const value = parseJson(source);
    if (!isObject(value)) throw new InputError('a row has to be a JSON object, such as {"response": "Hello"}');
    const rows = input.wholeObjects ? undefined : rowsWithin(value);
    if (rows) for (const fields of rows) batch.push({ line, fields, document: value });
    else batch.push({ line, fields: value });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    batch.push(new InputError(error.problem, { file: input.file.path, line }));
  }
}

/** The rows of an object that is a whole table: `{"data": [...]}`, or one of the shapes of pandas' `to_json`. */
function rowsWithin(table: Json): Json[] | undefined {
  if (typeof table.response === 'string' || 'messages' in table) return undefined;
  const entries = Object.entries(table);
  const { columns, data } = table;
  if (Array.isArray(columns) && Array.isArray(data) && data.every(Array.isArray)) {
    return data.map((row: unknown[]) => Object.fromEntries(columns.map((name, place) => [String(name), row[place]])));
  }
  const lists = entries.filter(([name, value]) => WRAPPERS.test(name) && Array.isArray(value) && value.every(isObject));
  // A text beside the list could be a response, or a system's name: neither may be dropped.
  if (lists.length === 1 && entries.every(([, value]) => typeof value === 'object')) return lists[0][1] as Json[];

  if (entries.length === 0 || !entries.every((entry): entry is [string, Json] => isObject(entry[1]))) return undefined;
  const isIndex = (keys: string[]): boolean => keys.length > 0 && keys.every((key) => /^\d+$/.test(key));
  const index = [...new Set(entries.flatMap(([, column]) => Object.keys(column)))];
  if (!isIndex(index)) return undefined;
  return index.map((key) => Object.fromEntries(entries.map(([name, column]) => [name, column[key]])));
}
