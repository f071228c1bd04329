/** What a model said to its partner, and what was taken off to leave that. */
export interface Speech {
  readonly text: string;
  readonly hadReasoning: boolean;
  readonly hadStopToken: boolean;
}

/** What opens a model's reasoning, and what closes it. */
const REASONING = new Map([
  ['<think>', '</think>'],
  ['<thinking>', '</thinking>'],
  ['<thought>', '</thought>'],
  ['<reasoning>', '</reasoning>'],
  ['<seed:think>', '</seed:think>'],
  ['<|begin_of_thought|>', '<|end_of_thought|>'],
  ['◁think▷', '◁/think▷'],
  ['[THINK]', '[/THINK]'],
  ['<|channel|>analysis<|message|>', '<|channel|>final<|message|>'],
]);
const CLOSERS = [...REASONING.values()];

/** The tokens with which chat templates end a message. */
const STOP_TOKENS = [
  ...['<|im_end|>', '<|eot_id|>', '<|eom_id|>', '<|end_of_text|>', '<|endoftext|>', '<|end|>', '<|return|>'],
  ...['<end_of_turn>', '<eos>', '</s>', '<｜end▁of▁sentence｜>', '<|END_OF_TURN_TOKEN|>', '<|im_start|>'],
];

const escaped = (marker: string): string => marker.replace(/[|[\]]/g, '\\$&');
const MARKER = new RegExp([...REASONING.keys(), ...CLOSERS, ...STOP_TOKENS].map(escaped).join('|'));
/** Code is matched as a whole, so that the markers inside it are passed over. So is HTML's struck-out text. */
const CODE_OR_MARKER = new RegExp(`\`\`\`[^]*?\`\`\`|\`[^\`\\n]*\`|(?<!^\\s*)<s>[^<]*</s>|(${MARKER.source})`, 'g');
/** What decoders put before the first word. BART and GPT-2 use their stop token for this. */
const START_TOKENS = /^(?:\s*(?:<pad>|<\|im_start\|>assistant|<\/s>|<\|endoftext\|>|<s>(?![^<]*<\/s>\s*[^\s<])))+/;
const STRUCK_OUT = /^\s*<s>[^<]*<\/s>(?=\s*[^\s<])/;

/**
 * Takes the reasoning off a reply, and ends it at its first stop token. A marker that the reply talks about stays: one
 * in code, in quotes, or in the middle of a sentence. A reply with nothing to take off comes back unchanged.
 */
export function speechOf(reply: string): Speech {
  const unchanged = { text: reply, hadReasoning: false, hadStopToken: false };
  if (!MARKER.test(reply)) return unchanged;

  const body = reply.replace(START_TOKENS, '');
  let hadStopToken = MARKER.test(reply.slice(0, reply.length - body.length));
  let hadReasoning = false;
  let mentionsOpener = false;
  let kept = '';
  let start = 0;
  let end = body.length;
  CODE_OR_MARKER.lastIndex = STRUCK_OUT.exec(body)?.[0].length ?? 0;
  for (let match = CODE_OR_MARKER.exec(body); match; match = CODE_OR_MARKER.exec(body)) {
    const marker = match.at(1);
    if (marker === undefined) continue;
    const after = match.index + marker.length;
    const [left, right] = [body.slice(Math.max(start, match.index - 8), match.index), body.slice(after, after + 2)];
    const closer = REASONING.get(marker);
    if (closer) {
      const closedAt = body.indexOf(closer, after);
      const opens = /(^|[\n.!?])\s*$/.test(left) && (closedAt >= 0 || !/^ \p{Ll}/u.test(right));
      mentionsOpener ||= !opens;
      if (!opens) continue;
      kept += body.slice(start, match.index);
      start = CODE_OR_MARKER.lastIndex = closedAt < 0 ? body.length : closedAt + closer.length;
      hadReasoning = true;
    } else if (isMention(left, right)) {
      continue;
    } else if (STOP_TOKENS.includes(marker)) {
      end = match.index;
      hadStopToken = true;
      break;
    } else if (!mentionsOpener) {
      // The chat template opened the reasoning, so all that came before belongs to it.
      [kept, start, hadReasoning] = ['', after, true];
    }
  }
  if (!hadReasoning && !hadStopToken) return unchanged;
  return { text: (kept + body.slice(start, end)).trim(), hadReasoning, hadStopToken };
}

/** Whether the characters on either side make a marker a word of a sentence. */
function isMention(left: string, right: string): boolean {
  if (/["'“‘(]$/.test(left) && /^["'”’)]/.test(right)) return true;
  return /(^|[^.!?] )$/.test(left) && /^( \p{Ll}|[.,;:?!])/u.test(right);
}
