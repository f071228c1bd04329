import { CorpusBuilder } from '../../hierarchy/builder.js';
import { contextOf, field, promptOf, type Corpus, type Turn } from '../../hierarchy/levels.js';
import type { Said } from '../../hierarchy/rows.js';

/**
 * The same conversations from the other side: each prompt, and what closes a dialog, becomes a turn. A system's
 * partners are its agents. The field `partner` says who each is; without it, every dialog has a partner of its own.
 */
export function partnersOf(turns: readonly Turn[]): Corpus {
  const builder = new CorpusBuilder();
  for (const turn of turns) {
    const { dialog, meta, source, line } = turn;
    const [first] = dialog.turns;
    const partner = field(first.meta, 'partner') ?? '';
    const add = (number: number, context: readonly Said[], response: string): void => {
      const keys = {
        system: dialog.agent.system.name,
        agent: JSON.stringify(partner === '' ? first.index : [typeof partner === 'number' ? `${partner}` : partner]),
        dialog: `${first.index}`,
        turn: number,
      };
      builder.add({ ...keys, context: context.map(mirrored), response, meta, line }, source, turn.index);
    };

    const context = contextOf(turn);
    const prompt = promptOf(turn);
    if (prompt !== undefined) {
      add(turn.number, context.slice(0, context.findLastIndex(({ speaker }) => speaker === 'agent') + 1), prompt);
    }
    if (turn === dialog.turns.at(-1) && dialog.closing.length > 0) {
      add(turn.number + 1, [...context, { speaker: 'agent', text: turn.response }], dialog.closing.join(' '));
    }
  }
  return builder.finish();
}

function mirrored({ speaker, text }: Said): Said {
  return { speaker: speaker === 'agent' ? 'partner' : 'agent', text };
}
