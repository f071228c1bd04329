import { type Dialog, historyOf, type Ratings, type Turn } from '../../hierarchy/levels.js';
import { pool } from '../../scoring/pool.js';
import type { ScoredMetric } from '../../scoring/run.js';
import { meanOf } from '../../stats/correlation.js';
import type { MeanRating, ReportDialog, ReportTurn, Score } from './data.js';

/** Five significant digits are more than a page shows, and keep it small. */
export function rounded(value: Score): Score {
  return value === null || Number.isNaN(value) ? null : Number(value.toPrecision(5));
}

export function scoresOn(metrics: readonly ScoredMetric[], turns: readonly Turn[], single = false): Score[] {
  return metrics.map((scored) => rounded(pool(scored, turns, single).value));
}

/** Dialogs as the page shows them, and the texts that they refer to. */
export class Conversations {
  private readonly places = new Map<string, number>();

  constructor(private readonly metrics: readonly ScoredMetric[]) {}

  get texts(): string[] {
    return [...this.places.keys()];
  }

  dialog({ name, turns, ratings, closing }: Dialog): ReportDialog {
    return {
      name,
      scores: turns.length > 1 ? scoresOn(this.metrics, turns) : undefined,
      ratings: meanRatings(ratings),
      turns: turns.map((turn, place) => this.turn(turn, turns[place - 1])),
      closing: closing.length > 0 ? closing.map((text) => this.placeOf(text)) : undefined,
    };
  }

  private turn(turn: Turn, earlier: Turn | undefined): ReportTurn {
    const context = historyOf(turn).utterances;
    const shown = context.findLastIndex(({ speaker, text }) => speaker === 'agent' && text === earlier?.response);
    return {
      number: turn.number,
      before: context.slice(shown + 1).map(({ speaker, text }) => [this.placeOf(text), speaker === 'agent' ? 1 : 0]),
      response: this.placeOf(turn.response),
      references: turn.references.map((text) => this.placeOf(text)),
      scores: scoresOn(this.metrics, [turn], true),
      ratings: meanRatings(turn.ratings),
    };
  }

  private placeOf(text: string): number {
    const place = this.places.get(text) ?? this.places.size;
    this.places.set(text, place);
    return place;
  }
}

function meanRatings(ratings: Ratings): MeanRating[] | undefined {
  const given = Object.entries(ratings).filter(([, values]) => values.length > 0);
  return given.length > 0 ? given.map(([name, values]) => [name, Number(meanOf(values).toFixed(2))]) : undefined;
}
