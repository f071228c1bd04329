import { knowledgeOf } from '../../hierarchy/call.js';
import type { Turn } from '../../hierarchy/levels.js';
import { statementsOf } from './claims.js';
import { StatementIndex } from './premises.js';

/** Gives the statements of a turn's knowledge. Turns that follow each other often share theirs, which is then read once. */
export function knowledgeReader(): (turn: Turn) => StatementIndex {
  let last = { texts: [] as string[], index: new StatementIndex() };
  return ({ call }) => {
    const texts = knowledgeOf(call);
    if (texts.length !== last.texts.length || texts.some((text, place) => text !== last.texts[place])) {
      last = { texts, index: new StatementIndex() };
      for (const text of texts) last.index.add(statementsOf(asProse(text)));
    }
    return last.index;
  };
}

/** Entailment models read prose, so each record of a tool's JSON becomes a sentence: "order id is A7, status is sent". */
function asProse(text: string): string {
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    return text;
  }
  return paragraphsOf(data, '').join('\n\n');
}

function paragraphsOf(data: unknown, name: string): string[] {
  const isFlat = (value: unknown): boolean => [value].flat().every((item) => typeof item !== 'object' || item === null);
  const said = (key: string, value: unknown): string =>
    `${key && `${key.replace(/_|(?<=\p{Ll})(?=\p{Lu})/gu, ' ').toLowerCase()} is `}${[value].flat().join(', ')}`;
  if (isFlat(data)) return [said(name, data)];
  if (Array.isArray(data)) return data.flatMap((item) => paragraphsOf(item, name));
  const fields = Object.entries(data as object).filter(([, value]) => value !== null);
  const own = fields.filter(([, value]) => isFlat(value)).map(([key, value]) => said(key, value));
  const nested = fields.filter(([, value]) => !isFlat(value)).flatMap(([key, value]) => paragraphsOf(value, key));
  return own.length > 0 ? [`${name && `${name}: `}${own.join(', ')}.`, ...nested] : nested;
}
