// Prints, as JSON Lines for `dialeval profile`, the dialogs of Persuasion for Good's people who took part more than once.
// Each person is an agent.  node bench/persuasion-people.js | dialeval profile - --preset lexical
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { groupBy } from '../dist/hierarchy/units.js';
import { DATA } from './support/measure.js';

const ROLES = ['persuader', 'persuadee'];
const read = (name) => parse(readFileSync(join(DATA, 'train/persuasion-for-good', name)), { columns: true });

// The data set's columns: B2 is the dialog, B3 the person, B4 the role, and Unit an utterance.
const dialogs = groupBy(read('full_dialog.csv'), ({ B2 }) => B2);
const people = groupBy(read('full_info.csv'), ({ B3 }) => B3);
for (const [person, parts] of people) {
  if (new Set(parts.map(({ B2 }) => B2)).size < 2) continue;
  for (const { B2: dialog, B4: role } of parts) {
    const messages = dialogs
      .get(dialog)
      .map(({ B4, Unit }) => ({ role: B4 === role ? 'assistant' : 'user', content: Unit }));
    console.log(JSON.stringify({ system: 'people', agent: person, dialog, task: ROLES[role], messages }));
  }
}
