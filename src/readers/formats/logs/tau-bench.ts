import { errorOf } from '../../fields/call-fields.js';
import { expectationsOf } from '../../fields/expectations.js';
import { objectsIn } from '../../fields/literals.js';
import { hasNames, valueAt } from '../../fields/paths.js';
import { nameOf } from '../../fields/values.js';
import { exchanges } from './log.js';

/** The simulated user ends a conversation with this mark. */
const STOP = /\s*###STOP###\s*$/;

/** tau-bench's trajectories. A task is a dialog, and each trial is an agent. */
export const tauBench = exchanges(
  { name: 'tau-bench', recognises: (fields) => hasNames(fields, 'task_id', 'traj') },
  (fields, log) => {
    const messages = objectsIn(fields.traj).flatMap((message) => {
      const { role, content } = message;
      if (typeof content !== 'string') return message;
      // Its tools report a failure only in words.
      if (role === 'tool') return { is_error: content.startsWith('Error'), ...message };
      const text = content.replace(STOP, '');
      return role !== 'user' || text === content ? message : text ? { ...message, content: text } : [];
    });
    return [
      {
        system: nameOf(valueAt(fields, 'system | model')),
        agent: nameOf(fields.trial),
        dialog: nameOf(fields.task_id),
        chat: log.file.messages.chat(messages, 'traj'),
        error: errorOf(valueAt(fields, 'info.error')),
        expect: expectationsOf(fields.expect),
        meta: log.meta(fields, /^(traj|info|expect)$/),
      },
    ];
  },
);
