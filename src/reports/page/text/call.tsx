/** What a chatbot's model was given and did for a turn: its instructions, knowledge, tool calls and their errors. */
import type { VNode } from 'preact';
import { type LabelledText, type ReportTurn, TOOL_ERROR } from '../../../analysis/report/data.js';
import { useDetail } from '../page.js';
import { laidOut } from './json.js';
import { Said, useMatches } from './words.js';

/** The turn that another is set against. */
export interface Sides {
  older?: ReportTurn;
  newer?: ReportTurn;
}

/** What a turn was set up with is long, and seldom the cause of a change. */
const isSetting = ([label]: LabelledText): boolean => label === 'Instructions' || label === 'Expectations';

export const differInCalls = (a: ReportTurn, b: ReportTurn): boolean => a.call?.join() !== b.call?.join();

/** It is open where it may explain the reply. In a turn that a check cites, it leaves out unchanged settings. */
export function Call({ turn, older, newer, isCited }: Sides & { turn: ReportTurn; isCited?: boolean }): VNode | null {
  const [{ texts }, matches] = [useDetail(), useMatches()];
  const other = older ?? newer;
  const all = turn.call ?? [];
  /** The other turn's text under this label: the same one wherever it stands, or else the one in the same place. */
  function counterpartOf(entry: LabelledText): number | undefined {
    const [own, theirs] = [all, other?.call ?? []].map((call) => call.filter(([label]) => label === entry[0]));
    return (theirs.find(([, text]) => text === entry[1]) ?? theirs.at(own.indexOf(entry)))?.[1];
  }
  const shown = all.filter((entry) => !isCited || !isSetting(entry) || (other && counterpartOf(entry) !== entry[1]));
  if (shown.length === 0) return null;
  const differs = other && shown.some((entry) => !isSetting(entry) && counterpartOf(entry) !== entry[1]);
  return (
    <details open={isCited || differs || shown.some(([label, text]) => label === TOOL_ERROR || matches(text))}>
      <summary>{[...new Set(shown.map(([label]) => label))].join(', ')}</summary>
      {shown.map((entry) => {
        const [label, text] = entry;
        const against = laidOut(texts[counterpartOf(entry) ?? -1] ?? '');
        return (
          <Said
            kind={label === TOOL_ERROR ? 'finding' : 'reference'}
            label={label}
            text={laidOut(texts[text])}
            isLiteral
            older={older && against}
            newer={newer && against}
          />
        );
      })}
    </details>
  );
}
