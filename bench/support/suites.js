// Runs of a suite in fixtures/suites, whose README.md describes the rows: right ones, and ones with something wrong.
import { seededRandom } from '../../dist/stats/random.js';

export const WORDINGS = ['response', 'reworded'];

/** The rows as a bot would have logged them, each with the reply that `replyOf` gives. */
function runOf(suite, replyOf) {
  return suite.map((row) => {
    const { dialog, turn, instructions, context, knowledge, tool_calls: calls } = row;
    return { dialog, turn, instructions, context, knowledge, tool_calls: calls, response: replyOf(row) };
  });
}

export const worded = (suite, wording) => runOf(suite, (row) => row[wording]);

/** Each reply in one wording or the other, at random. */
export function mixed(suite, seed) {
  const random = seededRandom(seed);
  return runOf(suite, (row) => row[WORDINGS[Math.floor(2 * random())]]);
}

/** The first wording with the answer of one row, or of all that have one, reversed. */
export const reversed = (suite, only) => runOf(suite, (row) => ((only ?? row) === row && row.reversed) || row.response);

/** For each plant: its kind, the wording that it is in, the place of its row, and the run that has it. */
export function* planted(suite) {
  for (const [place, row] of suite.entries()) {
    for (const plant of row.plants ?? []) {
      const wording = plant.in === 'tool_calls' ? WORDINGS[0] : plant.in;
      const rows = worded(suite, wording);
      const own = (rows[place] = structuredClone(rows[place]));
      if (plant.in === 'tool_calls') own.tool_calls[plant.call].arguments[plant.name] = plant.wrong;
      else own.response = own.response.replace(plant.right, () => plant.wrong);
      yield { plant, wording, place, rows };
    }
  }
}
