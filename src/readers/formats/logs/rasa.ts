import type { Message } from '../../../hierarchy/rows.js';
import type { Place } from '../../call.js';
import { type Json, objectsIn } from '../../fields/literals.js';
import { hasNames, valueAt } from '../../fields/paths.js';
import { nameOf, textOf } from '../../fields/values.js';
import { logFormat } from './log.js';

interface Session {
  fields: Json;
  place: Place;
  messages: Message[];
  /** Says that the bot has sent nothing, not even an image, since the user's last message. */
  owesAnswer?: boolean;
}

const NO_ANSWER = 'the bot did not answer';

/** Rasa's events, from a tracker or an event broker. Each session of a sender is a dialog. */
export const rasa = logFormat(
  {
    name: 'rasa',
    recordsIn: ({ sender_id, events }) =>
      sender_id !== undefined && objectsIn(events).some(({ event }) => event) && objectsIn(events),
    recognises: (fields) => hasNames(fields, 'event', 'sender_id', 'timestamp'),
  },
  (log) => {
    const senders = new Map<string | undefined, Session[]>();
    return {
      take(fields, place, document) {
        const { event, name, text } = fields;
        const sender = nameOf(valueAt(fields, 'sender_id | $.sender_id', document));
        const sessions = senders.get(sender) ?? [];
        senders.set(sender, sessions);
        const startsAgain = (event === 'session_started' || event === 'restart') && sessions.at(-1)?.messages.length;
        if (sessions.length === 0 || startsAgain) sessions.push({ fields, place, messages: [] });
        const session = sessions[sessions.length - 1];
        if (event === 'action' && name === 'action_listen' && session.owesAnswer) {
          session.messages.push({ speaker: 'agent', text: '', call: { error: NO_ANSWER } });
          session.owesAnswer = false;
        }
        if (event !== 'user' && event !== 'bot') return [];
        session.owesAnswer = event === 'user' && typeof text === 'string';
        if (typeof text !== 'string')
          log.file.notes.count('messages with no text, such as an image, which are not scored');
        else session.messages.push({ speaker: event === 'bot' ? 'agent' : 'partner', text: textOf(text, 'text') });
        return [];
      },
      *finish() {
        for (const [sender, sessions] of senders) {
          for (const [count, { fields, place, messages }] of sessions.entries()) {
            const dialog = count === 0 ? sender : `${sender}#${count + 1}`;
            // A session in which the bot never spoke has failed.
            const error = messages.some(({ speaker }) => speaker === 'agent') ? undefined : NO_ANSWER;
            if (messages.length > 0)
              yield { place, records: 1, read: () => log.calls({ dialog, chat: { messages }, error }, fields, place) };
          }
        }
      },
    };
  },
);
