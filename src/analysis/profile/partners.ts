import { CorpusBuilder } from '../../hierarchy/builder.js';
import { type Corpus, field, promptOf, type Turn, type Utterance } from '../../hierarchy/levels.js';

/**
 * The same conversations from the other side: each prompt, and what closes a dialog, becomes a turn. A system's
 * partners are its agents. The field `partner` says who each is; without it, every dialog has a partner of its own.
 */
export function partnersOf(turns: readonly Turn[]): Corpus {
  const builder = new CorpusBuilder();
  const mirrors = new Map<Utterance, Utterance>();
  /** The same history with the speakers changed. Each utterance is mirrored once, however many turns follow it. */
  function mirrored(last: Utterance | undefined): Utterance | undefined {
    const unseen: Utterance[] = [];
    for (let said = last; said && !mirrors.has(said); said = said.previous) unseen.push(said);
    for (const said of unseen.reverse()) {
      const speaker = said.speaker === 'agent' ? 'partner' : 'agent';
      mirrors.set(said, { speaker, text: said.text, previous: said.previous && mirrors.get(said.previous) });
    }
    return last && mirrors.get(last);
  }

  for (const turn of turns) {
    const { dialog, meta, source, line } = turn;
    const [first] = dialog.turns;
    const partner = field(first.meta, 'partner') ?? '';
    const add = (number: number, before: Utterance | undefined, response: string): void => {
      const keys = {
        system: dialog.agent.system.name,
        agent: JSON.stringify(partner === '' ? first.index : [typeof partner === 'number' ? `${partner}` : partner]),
        dialog: `${first.index}`,
        turn: number,
      };
      builder.add({ ...keys, earlier: mirrored(before), response, meta, line }, source, turn.index);
    };

    const prompt = promptOf(turn);
    let beforePrompt = turn.context;
    while (beforePrompt?.speaker === 'partner') beforePrompt = beforePrompt.previous;
    if (prompt !== undefined) add(turn.number, beforePrompt, prompt);
    if (turn === dialog.turns.at(-1) && dialog.closing.length > 0) {
      add(turn.number + 1, { speaker: 'agent', text: turn.response, previous: turn.context }, dialog.closing.join(' '));
    }
  }
  return builder.finish();
}
