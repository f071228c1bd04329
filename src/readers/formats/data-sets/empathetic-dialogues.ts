import { InputError } from '../../../errors.js';
import type { Message } from '../../../hierarchy/rows.js';
import type { LoggedCall, Place } from '../../call.js';
import { withPlainNames } from '../../fields/names.js';
import { speakersOf } from '../../fields/speakers.js';
import { idOf, textOf, turnNumberOf } from '../../fields/values.js';
import { callsOf, type Exchange } from '../exchange.js';
import { type Format, hasAll } from '../format.js';

/** EmpatheticDialogues as released: an utterance per row, where the even ones are the listener's. */
export const empatheticDialogues: Format = {
  name: 'empathetic-dialogues',
  recognises: (first) => hasAll(first, 'conv_id', 'utterance_idx', 'utterance') && !hasAll(first, 'response'),
  start({ options }) {
    const conversations = new Map<string, { place: Place; meta: Record<string, string>; texts: Map<number, string> }>();
    return {
      take(fields, place) {
        const { conv_id, utterance_idx, utterance, context, prompt } = withPlainNames(fields);
        const [id, index] = [idOf(conv_id, 'conv_id'), turnNumberOf(utterance_idx, 'utterance_idx')];
        if (id === undefined || index === undefined) throw new InputError('"conv_id" or "utterance_idx" is empty');
        const meta = { emotion: withCommas(context ?? '', 'context'), situation: withCommas(prompt ?? '', 'prompt') };
        const conversation = conversations.get(id) ?? { place, meta, texts: new Map<number, string>() };
        if (conversation.texts.has(index))
          throw new InputError(`utterance ${index} of ${id} is there twice: remove one`);
        conversation.texts.set(index, withCommas(utterance, 'utterance'));
        conversations.set(id, conversation);
        return [];
      },
      *finish() {
        for (const [dialog, { place, meta, texts }] of conversations) {
          const said = [...texts]
            .sort(([a], [b]) => a - b)
            .map(([index, text]) => [index % 2 ? 'speaker' : 'listener', text] as const);
          yield {
            place,
            records: texts.size,
            read: () => alternatingDialog({ dialog, meta }, said, options.agentSpeaker, place),
          };
        }
      },
    };
  },
};

/** A dialog between two people. One in which the agent never speaks is counted in a note. */
export function alternatingDialog(
  exchange: Exchange,
  said: readonly (readonly [role: string, text: string])[],
  agent: string | undefined,
  place: Place,
): LoggedCall[] {
  const speakers = speakersOf(
    said.map(([role]) => role),
    agent,
  );
  const messages = said.map(([, text], count): Message => ({ speaker: speakers[count] ?? 'partner', text }));
  if (speakers.includes('agent')) return callsOf({ ...exchange, chat: { messages } }, place);
  place.file.notes.count('conversations with no reply, and so no turn to score');
  return [];
}

function withCommas(value: unknown, name: string): string {
  return textOf(value, name).replaceAll('_comma_', ',');
}
