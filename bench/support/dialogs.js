// Real dialogs for the simulations, from EmpatheticDialogues.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { groupBy } from '../../dist/hierarchy/units.js';
import { seededRandom, shuffledIndices } from '../../dist/stats/random.js';
import { DATA } from './measure.js';

/** A seeded choice of dialogs, each with its emotion, its situation, and the texts of speaker and listener in turn. */
export function realDialogs(count) {
  const folder = join(DATA, 'train/empathetic-dialogues/by_emotion');
  const all = readdirSync(folder).flatMap((name) =>
    Array.from(
      groupBy(parse(readFileSync(join(folder, name)), { columns: true }), (row) => row.Dialog_ID).values(),
      (rows) => ({
        emotion: name,
        situation: rows[0].Text,
        texts: rows.filter((row) => row.Type === 'utterance').map((row) => row.Text),
      }),
    ),
  );
  const whole = all.filter(({ texts }) => texts.length >= 4);
  return Array.from(shuffledIndices(whole.length, seededRandom(1)).slice(0, count), (place) => whole[place]);
}
