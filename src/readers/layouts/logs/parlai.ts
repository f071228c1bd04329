import { decoded, type Json, objectsIn } from '../../fields/literals.js';
import { valueAt } from '../../fields/paths.js';
import { translated } from './log-reader.js';

const READ = /^(dialog|context|metadatapath)$/;
const PERSONA_LINE = /^your persona:.*\n?/gm;

/** ParlAI's world logs and saved chats: pairs of acts, of which the second is the model's. */
export const parlai = translated(
  'parlai',
  (fields) => valueAt(fields, 'dialog[0][0].id') !== undefined,
  (fields, reader) => {
    const pairs = [decoded(fields.dialog)].flat().map(objectsIn);
    const system = pairs.find((pair) => pair.length > 1)?.[1].id;
    const knowledge = objectsIn(fields.context).map(({ text }) => text);
    const messages = pairs.flatMap((pair) =>
      pair.map(({ id, text }, place): Json => {
        const labels = valueAt(pair[0], 'eval_labels | labels');
        if (place > 0 || (pair.length === 1 && id === system))
          return { role: 'assistant', content: text, reference: labels || undefined };
        if (typeof text !== 'string') return { role: 'user', content: text ?? '' };
        knowledge.push(...Array.from(text.matchAll(PERSONA_LINE), ([line]) => line.trim()));
        return { role: 'user', content: text.replace(PERSONA_LINE, '') };
      }),
    );
    return [{ system, messages, knowledge, meta: reader.meta(fields, READ) }];
  },
);
