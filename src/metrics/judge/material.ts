/** What the judge is shown of a turn, or of its whole dialog. */
import { knowledgeOf } from '../../hierarchy/call.js';
import { contextOf, type Dialog, historyOf, type Turn } from '../../hierarchy/levels.js';
import type { Material } from '../../models/judge/prompt.js';
import type { Rubric } from '../../models/judge/rubric.js';

export function materialOf(turn: Turn, level: Rubric['level']): Material {
  if (level === 'turn') return { ...backgroundOf([turn]), conversation: contextOf(turn), reply: turn.response };
  return { ...backgroundOf(turn.dialog.turns), conversation: transcriptOf(turn.dialog) };
}

/** The first of a rubric's needs that the material does not meet. */
export function lackOf(material: Material, { needs }: Rubric): Rubric['needs'][number] | undefined {
  const has = {
    prompt: material.conversation.some(({ speaker }) => speaker === 'partner'),
    knowledge: material.knowledge.length > 0,
    instructions: material.instructions.length > 0,
  };
  return needs.find((need) => !has[need]);
}

function backgroundOf(turns: readonly Turn[]): Pick<Material, 'instructions' | 'knowledge'> {
  return {
    instructions: [...new Set(turns.flatMap(({ call }) => call.instructions?.trim() || []))],
    knowledge: [...new Set(turns.flatMap(({ call }) => knowledgeOf(call)))],
  };
}

/** Each utterance once, whether a turn's context is the whole history, the last part of it, or its prompt alone. */
function transcriptOf({ turns, closing }: Dialog): Material['conversation'] {
  const said = turns.flatMap((turn, place) => {
    const { continues, utterances } = historyOf(turn);
    const repeatsEarlier = place > 0 && !continues;
    const known = repeatsEarlier ? utterances.findLastIndex(({ speaker }) => speaker === 'agent') + 1 : 0;
    return [...utterances.slice(known), { speaker: 'agent', text: turn.response } as const];
  });
  return [...said, ...closing.map((text) => ({ speaker: 'partner', text }) as const)];
}
