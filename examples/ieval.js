// A format that dialeval has no reader for, given to the library as rows: iEval (Svikhnushina, Filippova and Pu 2022).
// Usage: node examples/ieval.js ieval_data.json
import { readFileSync } from 'node:fs';
import { correlate, score } from 'dialeval';

const BOTS = ['Pink', 'Purple', 'Yellow', 'Green'];

// Each participant talked to every bot about one positive and one negative situation, and spoke first.
const rows = JSON.parse(readFileSync(process.argv[2], 'utf8')).flatMap((participant, number) =>
  ['positive', 'negative'].flatMap((valence) =>
    BOTS.map((system) => {
      const { chat_log: log, EU, ER } = participant[valence][system];
      const texts = log.replace(/^- /, '').split('\n- ');
      return {
        system,
        dialog: `${number}-${valence}`,
        valence,
        ratings: { empathy: (EU + ER) / 2 },
        messages: texts.map((content, place) => ({ role: place % 2 ? 'assistant' : 'user', content })),
      };
    }),
  ),
);

const { rows: chats } = await score(rows, { metrics: ['length'], level: 'dialog' });
console.log(`${chats.length} chats with ${new Set(chats.map(({ system }) => system)).size} bots`);

const agreement = await correlate(rows, { metrics: ['length', 'style_matching'] });
for (const { dimension, metric, spearman, n } of agreement.rows) {
  console.log(`${dimension}  ${metric.padEnd(16)}${spearman.toFixed(2)}  (n = ${n})`);
}
