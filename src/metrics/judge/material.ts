/** What the judge or a rater is shown of a turn, or of its whole dialog. */
import type JSON5 from 'json5';
import { knowledgeOf } from '../../hierarchy/call.js';
import { loadDependency } from '../../package.js';
import { contextOf, type Dialog, historyOf, type Turn } from '../../hierarchy/levels.js';
import type { Material } from '../../models/judge/prompt.js';
import type { Rubric } from '../../models/judge/rubric.js';

/** How to give the input what a rubric needs. */
export const REMEDIES: Record<Rubric['needs'][number], string> = {
  prompt: 'add a "context" with what the partner said',
  knowledge: 'add "knowledge" to the rows',
  instructions: 'add "instructions" to the rows, or a system message',
  past_responses: 'add "past_responses" to the rows, a list of what the speaker said in other conversations',
};

export function materialOf(turn: Turn, { level, needs }: Pick<Rubric, 'level' | 'needs'>): Material {
  if (level === 'turn') return { ...backgroundOf([turn], needs), conversation: contextOf(turn), reply: turn.response };
  return { ...backgroundOf(turn.dialog.turns, needs), conversation: transcriptOf(turn.dialog) };
}

/** The first of a rubric's needs that the material does not meet. */
export function lackOf(material: Material, { needs }: Pick<Rubric, 'needs'>): Rubric['needs'][number] | undefined {
  const has = {
    prompt: material.conversation.some(({ speaker }) => speaker === 'partner'),
    knowledge: material.knowledge.length > 0,
    instructions: material.instructions.length > 0,
    past_responses: Boolean(material.pastResponses?.length),
  };
  return needs.find((need) => !has[need]);
}

function backgroundOf(turns: readonly Turn[], needs: Rubric['needs']): Omit<Material, 'conversation'> {
  return {
    instructions: [...new Set(turns.flatMap(({ call }) => call.instructions?.trim() || []))],
    knowledge: [...new Set(turns.flatMap(({ call }) => knowledgeOf(call)))],
    pastResponses: needs.includes('past_responses') ? [...new Set(turns.flatMap(pastResponsesOf))] : [],
  };
}

/** `history` is the name that `rerank` reads. It is metadata only in a row that has a `context` of its own. */
function pastResponsesOf({ meta }: Turn): string[] {
  const given = meta.past_responses ?? meta.history;
  const items: unknown[] = typeof given === 'string' ? listInCell(given) : [given].flat();
  return items.flatMap((item) => (typeof item === 'string' && item.trim()) || []);
}

/** A table holds a list as JSON or Python writes it, or with three bars between the items. */
function listInCell(cell: string): unknown[] {
  try {
    return [loadDependency<typeof JSON5>('json5').parse<unknown>(cell)].flat();
  } catch {
    return cell.split('|||');
  }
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
