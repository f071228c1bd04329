import { InputError } from '../../../errors.js';
import type { Message } from '../../../hierarchy/rows.js';
import { withPlainNames } from '../../fields/names.js';
import { speakersOf } from '../../fields/speakers.js';
import { idOf, textOf, turnNumberOf } from '../../fields/values.js';
import { hasAll, type Layout } from '../layout.js';

interface Conversation {
  line: number;
  number: number;
  meta: Record<string, string>;
  texts: Map<number, string>;
}

/** EmpatheticDialogues as released: an utterance per row, where the even ones are the listener's. */
export const empatheticDialogues: Layout = {
  name: 'empathetic-dialogues',
  recognises: (first) => hasAll(first, 'conv_id', 'utterance_idx', 'utterance') && !hasAll(first, 'response'),
  start({ options, notes }) {
    const conversations = new Map<string, Conversation>();
    return {
      take({ line, fields }, number) {
        const { conv_id, utterance_idx, utterance, context, prompt } = withPlainNames(fields);
        const id = idOf(conv_id, 'conv_id');
        const index = turnNumberOf(utterance_idx, 'utterance_idx');
        if (id === undefined || index === undefined) throw new InputError('"conv_id" or "utterance_idx" is empty');
        const text = withCommas(utterance, 'utterance');
        const meta = { emotion: withCommas(context ?? '', 'context'), situation: withCommas(prompt ?? '', 'prompt') };
        const conversation = conversations.get(id) ?? { line, number, meta, texts: new Map<number, string>() };
        if (conversation.texts.has(index))
          throw new InputError(`utterance ${index} of ${id} is there twice: remove one`);
        conversation.texts.set(index, text);
        conversations.set(id, conversation);
        return undefined;
      },
      *finish() {
        for (const [dialog, { line, number, meta, texts }] of conversations) {
          const ordered = [...texts].sort(([a], [b]) => a - b);
          const speakers = speakersOf(
            ordered.map(([index]) => (index % 2 ? 'speaker' : 'listener')),
            options.agentSpeaker,
          );
          const messages = ordered.map(([, text], place): Message => ({ speaker: speakers[place] ?? 'partner', text }));
          notes.line = line;
          if (speakers.includes('agent')) yield { row: { line, dialog, messages, meta }, number, records: texts.size };
          else notes.count('conversations with no reply, and so no turn to score');
        }
      },
    };
  },
};

function withCommas(value: unknown, name: string): string {
  return textOf(value, name).replaceAll('_comma_', ',');
}
