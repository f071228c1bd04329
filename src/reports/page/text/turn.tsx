/** The parts that turns and dialogs are shown with. */
import type { ComponentChildren, VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { LabelledText, MeanRating, ReportTurn, Score } from '../../../analysis/report/data.js';
import type { Dialog, Turn } from '../detail.js';
import { showScore } from '../numbers.js';
import { useDetail, usePage } from '../page.js';
import { patternOf } from './marks.js';
import { Search, Words, type WordsProps } from './words.js';

interface SaidProps extends WordsProps {
  kind: 'context' | 'reply' | 'reference' | 'finding';
  label: string;
  children?: ComponentChildren;
}

export function Said({ kind, label, children, ...words }: SaidProps): VNode {
  return (
    <div class={`said ${kind}`}>
      <small>
        <bdi>{label}</bdi>
      </small>
      <Words {...words} />
      {children}
    </div>
  );
}

/** Tells whether the text at some place holds the phrase that is searched for. */
function useMatches(): (text: number) => boolean {
  const [{ texts }, search] = [useDetail(), useContext(Search)];
  return (text) => search !== '' && patternOf(search).test(texts[text]);
}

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

interface ReplyProps extends Pick<WordsProps, 'older' | 'newer'> {
  turn: ReportTurn;
  label: string;
}

/** A response, with what the metrics found in it, what the model was given, and its values. */
export function Reply({ turn, ...said }: ReplyProps): VNode {
  const [{ texts }, matches] = [useDetail(), useMatches()];
  const { response, findings = [], call, scores, ratings } = turn;
  const literal = (kind: SaidProps['kind'], entries: LabelledText[]): VNode[] =>
    entries.map(([label, text]) => <Said kind={kind} label={label} text={texts[text]} isLiteral />);
  return (
    <Said kind="reply" text={texts[response]} evidence={findings.map(([, text]) => texts[text])} {...said}>
      {literal('finding', findings)}
      {call && (
        <details open={call.some(([, text]) => matches(text))}>
          <summary>{[...new Set(call.map(([label]) => label))].join(', ')}</summary>
          {literal('reference', call)}
        </details>
      )}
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
        <div class={turn === current && turns.length > 1 ? 'current' : undefined}>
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
