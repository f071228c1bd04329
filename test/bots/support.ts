import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, scratch } from '../support/files.js';

export const example = (name) => join(ROOT, 'examples/bots', name);
export const newFile = (name = 'replies.jsonl') => join(scratch(), name);

/** A suite with a dialog for each list of the user's words. The dialogs are called d0, d1 and so on. */
export const suiteOf = (...dialogs) => ({
  dialogs: dialogs.map((words, place) => ({ id: `d${place}`, turns: words.map((user) => ({ user })) })),
});

export const lastWords = ({ messages }) => messages.at(-1).content;

export const rowsIn = (file) =>
  readFileSync(file, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
