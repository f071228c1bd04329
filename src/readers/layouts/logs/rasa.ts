import type { LocatedRecord } from '../../containers/container.js';
import type { Json } from '../../fields/literals.js';
import { hasNames, valueAt } from '../../fields/paths.js';
import { nameOf } from '../../fields/values.js';
import { attempted, type Layout } from '../layout.js';
import { LogReader } from './log-reader.js';

interface Session {
  record: LocatedRecord;
  number: number;
  messages: Json[];
  /** Says that the bot has sent nothing, not even an image, since the user's last message. */
  owesAnswer?: boolean;
}

const NO_ANSWER = 'the bot did not answer';

/** Rasa's events, from a tracker or an event broker. Each session of a sender is a dialog. */
export const rasa: Layout = {
  name: 'rasa',
  recognises: (_, __, { fields, document }) =>
    hasNames(fields, 'event') &&
    (document ? hasNames(document, 'sender_id') : hasNames(fields, 'sender_id', 'timestamp')),
  start(input) {
    const reader = new LogReader(input);
    const senders = new Map<string | undefined, Session[]>();
    return {
      take(record, number) {
        const { event, name, text } = record.fields;
        const sender = nameOf(valueAt(record.fields, 'sender_id | $.sender_id', record.document));
        const sessions = senders.get(sender) ?? [];
        senders.set(sender, sessions);
        const startsAgain = (event === 'session_started' || event === 'restart') && sessions.at(-1)?.messages.length;
        if (sessions.length === 0 || startsAgain) sessions.push({ record, number, messages: [] });
        const session = sessions[sessions.length - 1];
        if (event === 'action' && name === 'action_listen' && session.owesAnswer) {
          session.messages.push({ role: 'bot', content: '', error: NO_ANSWER });
          session.owesAnswer = false;
        }
        if (event !== 'user' && event !== 'bot') return undefined;
        session.owesAnswer = event === 'user' && typeof text === 'string';
        if (typeof text === 'string') session.messages.push({ role: event, content: text });
        else input.notes.count('messages with no text, such as an image, which are not scored');
        return undefined;
      },
      *finish() {
        for (const [sender, sessions] of senders) {
          for (const [place, { record, number, messages }] of sessions.entries()) {
            const dialog = place === 0 ? sender : `${sender}#${place + 1}`;
            if (messages.length === 0) continue;
            // A session in which the bot never spoke has failed.
            const error = messages.some(({ role }) => role === 'bot') ? undefined : NO_ANSWER;
            yield* attempted({ ...record, number }, () => reader.take(record, { dialog, messages, error }, number));
          }
        }
      },
    };
  },
};
