import { knowledgeIn } from '../../fields/call-fields.js';
import { decoded, type Json, objectsIn } from '../../fields/literals.js';
import { valueAt } from '../../fields/paths.js';
import { nameOf } from '../../fields/values.js';
import { exchanges } from './log.js';

const PERSONA_LINE = /^your persona:.*\n?/gm;

/** ParlAI's world logs and saved chats: pairs of acts, of which the second is the model's. */
export const parlai = exchanges(
  { name: 'parlai', recognises: (fields) => valueAt(fields, 'dialog[0][0].id') !== undefined },
  (fields, log) => {
    const pairs = [decoded(fields.dialog)].flat().map(objectsIn);
    const system = pairs.find((pair) => pair.length > 1)?.[1].id;
    const personas = objectsIn(fields.context).map(({ text }) => text);
    const messages = pairs.flatMap((pair) =>
      pair.map(({ id, text }, place): Json => {
        if (place > 0 || (pair.length === 1 && id === system))
          return { role: 'assistant', content: text, reference: valueAt(pair[0], 'eval_labels | labels') || undefined };
        if (typeof text !== 'string') return { role: 'user', content: text ?? '' };
        personas.push(...Array.from(text.matchAll(PERSONA_LINE), ([line]) => line.trim()));
        return { role: 'user', content: text.replace(PERSONA_LINE, '') };
      }),
    );
    const [chat, knowledge] = [
      log.file.messages.chat(messages, 'dialog'),
      personas.length > 0 ? knowledgeIn(personas) : undefined,
    ];
    return [{ system: nameOf(system), chat, knowledge, meta: log.meta(fields, /^(dialog|context|metadatapath)$/) }];
  },
);
