// usage: node training/quality/views.js INPUT... > views.jsonl
// Writes each turn as the product's models see it, so that training needs no second reader or normaliser.
import { once } from 'node:events';
import { contextOf, promptOf } from '../../dist/hierarchy/levels.js';
import { normalize } from '../../dist/metrics/quality/normalize.js';
import { surfaceOf, weightsOf } from '../../dist/metrics/quality/surface.js';
import { historyOf, windowsOf } from '../../dist/metrics/quality/view.js';
import { UNOBSERVED } from '../../dist/observer.js';
import { readCorpus } from '../../dist/readers/read.js';

/** More utterances than any history is made of. */
const RECENT = 12;

for (const input of process.argv.slice(2)) {
  const { turns } = await readCorpus(input, {}, UNOBSERVED);
  for (const turn of turns) {
    const history = historyOf(turn);
    const response = normalize(turn.response);
    const view = {
      source: turn.source.name,
      system: turn.dialog.agent.system.name,
      dialog: turn.dialog.name,
      ratings: turn.ratings,
      dialog_ratings: turn.dialog.ratings,
      context: contextOf(turn)
        .slice(-RECENT)
        .map(({ speaker, text }) => ({ role: speaker === 'agent' ? 'assistant' : 'user', content: text })),
      prompt: promptOf(turn) ?? null,
      response: turn.response,
      history,
      windows: windowsOf(response),
      weights: weightsOf(windowsOf(response)),
      ...surfaceOf(response, history),
    };
    if (!process.stdout.write(`${JSON.stringify(view)}\n`)) await once(process.stdout, 'drain');
  }
}
