import type { Call } from '../../hierarchy/call.js';
import type { Dialog, Ratings, Turn } from '../../hierarchy/levels.js';
import { groupBy } from '../../hierarchy/units.js';
import { pool } from '../../scoring/pool.js';
import type { ScoredMetric } from '../../scoring/run.js';
import { meanOf } from '../../stats/correlation.js';
import {
  type LabelledText,
  type MeanRating,
  type ReportAgent,
  type ReportDialog,
  type ReportTurn,
  type Score,
  TOOL_ERROR,
} from './data.js';
import { newContext } from './new-context.js';
import { rounded } from './rounding.js';

const ENDINGS = { cut: 'the reply was cut off', filtered: 'a content filter stopped the reply' };

/** What the dialogs of one run are described with. */
export interface DialogContext {
  /** The page's metrics as this run has them. A baseline may lack some. */
  metrics: readonly (ScoredMetric | undefined)[];
  /** A turn that answers nothing that another does needs no entry. */
  items: ReadonlyMap<Turn, number>;
  namesSources: boolean;
  isShown(dialog: Dialog): boolean;
  placeOf(text: string): number;
}

/** One system's turns as the page holds them. */
export function agentsOf(turns: readonly Turn[], context: DialogContext): ReportAgent[] {
  const agents = groupBy(turns, ({ dialog }) => dialog.agent);
  return Array.from(agents, ([agent, own]) => ({
    name: agent.name,
    scores: agents.size > 1 ? scoresOn(own, context) : undefined,
    dialogs: agent.dialogs.filter((dialog) => context.isShown(dialog)).map((dialog) => dialogOf(dialog, context)),
  }));
}

function dialogOf({ name, turns, ratings, closing }: Dialog, context: DialogContext): ReportDialog {
  const means = meanRatings(ratings);
  return {
    name,
    scores: turns.length > 1 || means ? scoresOn(turns, context) : undefined,
    ratings: means,
    turns: turns.map((turn, place) => turnOf(turn, turns[place - 1], context)),
    closing: unlessEmpty(closing.map((text) => context.placeOf(text))),
  };
}

function turnOf(turn: Turn, earlier: Turn | undefined, context: DialogContext): ReportTurn {
  const placed = (entries: [string, string | undefined][]): LabelledText[] | undefined =>
    unlessEmpty(entries.flatMap(([label, text]): LabelledText[] => (text ? [[label, context.placeOf(text)]] : [])));
  const error = turn.call.error ?? (turn.call.finish && ENDINGS[turn.call.finish]);
  const evidence = context.metrics.flatMap((scored): [string, string | undefined][] => {
    const text = scored?.evidence.get(turn.index);
    // The evidence of `failed` would only repeat the error.
    return scored && !(error && scored.id === 'failed') ? [[scored.id, text]] : [];
  });
  return {
    number: turn.number,
    item: context.items.get(turn),
    source: context.namesSources ? turn.source.name : undefined,
    before: newContext(turn, earlier).map(({ speaker, text }) => [context.placeOf(text), speaker === 'agent' ? 1 : 0]),
    response: context.placeOf(turn.response),
    references: turn.references.map((text) => context.placeOf(text)),
    scores: scoresOn([turn], context, true),
    ratings: meanRatings(turn.ratings),
    findings: placed([['Error', error], ...evidence]),
    call: placed(callTexts(turn.call)),
  };
}

function callTexts({ instructions, knowledge = [], toolCalls = [], expect }: Call): [string, string | undefined][] {
  const asText = (value: unknown): string | undefined => (typeof value === 'string' ? value : JSON.stringify(value));
  return [
    ['Instructions', instructions],
    ...knowledge.map((passage): [string, string] => ['Knowledge', passage]),
    ...toolCalls.flatMap((call): [string, string | undefined][] => [
      ['Tool call', `${call.name}(${asText(call.arguments) ?? ''})`],
      ['Tool result', asText(call.result)],
      [TOOL_ERROR, call.error],
    ]),
    ['Expectations', asText(expect)],
  ];
}

function scoresOn(turns: readonly Turn[], { metrics }: DialogContext, single = false): Score[] {
  return metrics.map((scored) => (scored ? rounded(pool(scored, turns, single).value) : null));
}

function meanRatings(ratings: Ratings): MeanRating[] | undefined {
  const given = Object.entries(ratings).filter(([, values]) => values.length > 0);
  return unlessEmpty(given.map(([name, values]): MeanRating => [name, Number(meanOf(values).toPrecision(4))]));
}

const unlessEmpty = <Item>(list: Item[]): Item[] | undefined => (list.length > 0 ? list : undefined);
