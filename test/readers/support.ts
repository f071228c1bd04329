import { score } from '../../src/commands/score.js';
import { contextOf, promptOf } from '../../src/hierarchy/levels.js';
import { UNOBSERVED } from '../../src/observer.js';
import { readCorpus } from '../../src/readers/read.js';
import { write } from '../support/files.js';

/** A corpus, with the notes that reading it gave. */
export async function read(input, options = {}) {
  const notes = [];
  const corpus = await readCorpus(input, options, { ...UNOBSERVED, note: (note) => notes.push(note) });
  return { ...corpus, notes: notes.join('\n') };
}

export const readText = (name, content, options = {}) => read(write(name, content), options);

export const responses = ({ turns }) => turns.map((turn) => turn.response);

/** Each turn as plain data. */
export const plain = ({ turns }) =>
  turns.map((turn) => ({
    system: turn.dialog.agent.system.name,
    dialog: turn.dialog.name,
    turn: turn.number,
    context: contextOf(turn).map(({ speaker, text }) => `${speaker}: ${text}`),
    response: turn.response,
    references: [...turn.references],
    ratings: { ...turn.ratings },
    dialogRatings: { ...turn.dialog.ratings },
  }));

/** Each turn with what a log says of its call. */
export const logged = ({ turns }) =>
  turns.map((turn) => ({
    system: turn.dialog.agent.system.name,
    turn: turn.number,
    prompt: promptOf(turn),
    response: turn.response,
    references: [...turn.references],
    failed: turn.call.error !== undefined,
    instructions: turn.call.instructions,
    knowledge: turn.call.knowledge,
    toolCalls: turn.call.toolCalls,
  }));

export { score };
