import { REASONING_WITHOUT_ANSWER } from '../hierarchy/call.js';
import type { Annotations } from '../hierarchy/rows.js';
import { speechOf } from '../text/speech.js';
import type { LoggedCall } from './call.js';
import { KEPT_BY_RAW, REASONING_REMOVED } from './fields/transcript.js';

const STOP_TOKEN_REMOVED = `replies that were ended at a stop token ${KEPT_BY_RAW}`;
/** What FastChat, and the scripts that follow it, write in place of a reply. */
const PLACEHOLDER = /^\s*(\$ERROR\$|ERROR)\s*$/;

/** Replies that may be a wrapping that is not known, and what to say of them. They are scored as they are. */
const DOUBTFUL: readonly [RegExp, string][] = [
  [
    /^(\[\s*)?\{\s*["'][^]*[}\]]\s*$/,
    'replies that are JSON, and are scored as they are (--map takes the path to a text inside)',
  ],
  [
    /^("\{\\"|(data: |event: \S+\s+data: )\{|\{\s*"(id|object|choices|candidates)"[^]*[^}\s]\s*$)/,
    "replies that look like a provider's stream, or its JSON cut off or encoded twice, and are scored as they are (log the reply's text instead)",
  ],
  [
    /^(content=['"].* additional_kwargs=|\[?(ChatCompletion|AIMessage|Message|\w*Response|\w+Block)\(\s*\w+=)/s,
    'replies that look like a printed Python object, and are scored as they are (log its JSON instead)',
  ],
  [
    /^Thinking: [^]*\n\n/,
    'replies that start with "Thinking:", and are scored with that reasoning (log the reply alone)',
  ],
];

/** Most replies are none of the above, which one search shows. */
const UNUSUAL = new RegExp([PLACEHOLDER, ...DOUBTFUL.map(([form]) => form)].map(({ source }) => source).join('|'), 's');

/** Leaves only speech in what the agent says in a call, also in its history. A reply that had none has failed. */
export function keepSpeech({ history, reply }: LoggedCall, raw: boolean): void {
  for (const said of history) if (said.speaker === 'agent') said.text = speechIn(said.text, said, raw);
  reply.text = speechIn(reply.text, reply, raw);
}

function speechIn(reply: string, annotations: Annotations, raw: boolean): string {
  if (UNUSUAL.test(reply)) {
    if (PLACEHOLDER.test(reply)) return fail(annotations, reply.trim());
    const notice = DOUBTFUL.find(([form]) => form.test(reply))?.[1];
    if (notice) annotations.notices = [...(annotations.notices ?? []), notice];
  }
  if (raw) return reply;
  const { text, hadReasoning, hadStopToken } = speechOf(reply);
  if (!hadReasoning && !hadStopToken) return reply;
  const notices = new Set(annotations.notices);
  if (hadReasoning) notices.add(REASONING_REMOVED);
  if (hadStopToken) notices.add(STOP_TOKEN_REMOVED);
  annotations.notices = [...notices];
  return hadReasoning && text === '' ? fail(annotations, REASONING_WITHOUT_ANSWER) : text;
}

/** Marks a turn as failed, and gives its blank response. */
function fail(annotations: Annotations, error: string): string {
  annotations.call = { ...annotations.call, error };
  return '';
}
