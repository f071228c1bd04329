/** The parts that turns and dialogs are shown with. */
import type { VNode } from 'preact';
import type { MeanRating, ReportTurn, Score } from '../../../analysis/report/data.js';
import type { Dialog, Turn } from '../detail.js';
import { showScore } from '../numbers.js';
import { useDetail, usePage } from '../page.js';
import { Call, type Sides } from './call.js';
import { Said, useMatches } from './words.js';

export { Said };

/** `isBrief` keeps only the last utterance, and those that the search found. */
export function Context({ turn, isBrief }: { turn: Turn; isBrief?: boolean }): VNode {
  const [{ texts }, matches] = [useDetail(), useMatches()];
  const shown = turn.before.filter(([text], place) => !isBrief || place === turn.before.length - 1 || matches(text));
  return (
    <>
      {shown.map(([text, isAgent]) => (
        <Said kind="context" label={isAgent ? 'Agent, in the context' : 'Partner'} text={texts[text]} />
      ))}
    </>
  );
}

interface ReplyProps extends Sides {
  turn: ReportTurn;
  label: string;
}

/** A response, with what the metrics found in it, what the model was given, and its values. */
export function Reply({ turn, label, older, newer }: ReplyProps): VNode {
  const { texts } = useDetail();
  const { response, findings = [], scores, ratings } = turn;
  return (
    <Said
      kind="reply"
      label={label}
      text={texts[response]}
      evidence={findings.map(([, text]) => texts[text])}
      older={older && texts[older.response]}
      newer={newer && texts[newer.response]}
    >
      {findings.map(([name, text]) => (
        <Said kind="finding" label={name} text={texts[text]} isLiteral />
      ))}
      <Call turn={turn} older={older} newer={newer} />
      <Chips scores={scores} ratings={ratings} />
    </Said>
  );
}

export function References({ turn }: { turn: Turn }): VNode {
  const { texts } = useDetail();
  return (
    <>
      {turn.references.map((text) => (
        <Said kind="reference" label="Reference" text={texts[text]} />
      ))}
    </>
  );
}

/** What the partner said after the last turn. `isBrief` keeps only what the search found. */
export function Closing({ dialog: { closing = [] }, isBrief }: { dialog: Dialog; isBrief?: boolean }): VNode {
  const [{ texts }, matches] = [useDetail(), useMatches()];
  const shown = isBrief ? closing.filter(matches) : closing;
  return (
    <>
      {shown.map((text) => (
        <Said kind="context" label="Partner, at the end" text={texts[text]} />
      ))}
    </>
  );
}

export function Transcript({ dialog, current }: { dialog: Dialog; current?: Turn }): VNode {
  const { scores, ratings, turns } = dialog;
  return (
    <div class="transcript">
      {scores && <Chips scores={scores} ratings={ratings} />}
      {turns.map((turn) => (
        <div {...(turn === current && { id: `turn-${turn.id}`, class: turns.length > 1 ? 'current' : undefined })}>
          <Context turn={turn} />
          <Reply turn={turn} label={`Turn ${turn.number}`} />
          <References turn={turn} />
        </div>
      ))}
      <Closing dialog={dialog} />
    </div>
  );
}

export function Chips({ scores, ratings = [] }: { scores: readonly Score[]; ratings?: readonly MeanRating[] }): VNode {
  const { summary, metric } = usePage();
  const chip = (kind: string | undefined, name: string, value: string): VNode => (
    <li class={kind}>
      <bdi>{name}</bdi> <b>{value}</b>
    </li>
  );
  return (
    <ul class="chips">
      {scores.map((score, place) =>
        chip(place === metric.place ? 'chosen' : undefined, summary.metrics[place].id, showScore(score)),
      )}
      {ratings.map(([name, mean]) => chip('rating', `rated ${name}`, String(mean)))}
    </ul>
  );
}
