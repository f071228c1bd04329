import { groupBy } from '../../../hierarchy/units.js';
import type { LoggedCall, Place } from '../../call.js';
import { type Json, objectsIn } from '../../fields/literals.js';
import { nameOf } from '../../fields/values.js';
import { logFormat } from './log.js';

/** The roles of the parts of a request. Any other part is a tool's result. */
const ROLES: Record<string, string> = { 'system-prompt': 'system', 'user-prompt': 'user' };

/** Pydantic AI's `all_messages_json()`: a list of requests and responses, which are a dialog for each `conversation_id`. */
export const pydanticAi = logFormat(
  {
    name: 'pydantic-ai',
    recognises: ({ kind, parts }) => kind === 'request' && objectsIn(parts).some((part) => part.part_kind),
  },
  (log) => {
    const all: { fields: Json; place: Place }[] = [];
    return {
      take: (fields, place) => (all.push({ fields, place }), []),
      *finish() {
        for (const [dialog, records] of groupBy(all, ({ fields }) => nameOf(fields.conversation_id))) {
          const [{ fields: first, place }] = records;
          const system = nameOf(records.findLast(({ fields }) => fields.model_name)?.fields.model_name);
          const read = (): LoggedCall[] => {
            const chat = log.file.messages.chat(
              records.flatMap(({ fields }) => messagesOf(fields)),
              'parts',
            );
            return log.calls({ system, dialog, chat, instructions: nameOf(first.instructions) }, first, place);
          };
          yield { place, records: records.length, read };
        }
      },
    };
  },
);

function messagesOf({ kind, parts, usage, finish_reason }: Json): Json[] {
  if (kind === 'response') return [{ role: 'assistant', content: objectsIn(parts), usage, finish_reason }];
  return objectsIn(parts).map((part) => {
    const role = ROLES[String(part.part_kind)];
    return role
      ? { role, content: part.content }
      : { ...part, role: 'tool', is_error: part.part_kind === 'retry-prompt' };
  });
}
