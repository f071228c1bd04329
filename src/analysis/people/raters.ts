import { median } from 'simple-statistics';
import { groupBy } from '../../hierarchy/units.js';
import { meanOf, spearman } from '../../stats/correlation.js';
import type { Answer, AnsweredQuestion } from './questions.js';

/** Fewer items say too little about a rater. */
const ENOUGH_ITEMS = 10;
/** A rater is fast at less than this share of the usual time. */
const FAST = 1 / 3;
/** One answer throughout is suspect if the other raters' habits give it less than this chance. */
const UNLIKELY = 0.001;
/** By how many standard errors of Fisher's z a rater's agreement has to fall short of the usual one. */
const SHORTFALL = 2;

export type Carelessness = 'same_answer' | 'disagrees' | 'fast';

export interface RaterRow {
  rater: string;
  /** The items that the rater answered, on any dimension. */
  count: number;
  /** Of all the rater's ratings; `null` for votes. */
  mean: number | null;
  /** Spearman's rho with the mean of the other answers to the same items, averaged over the dimensions. */
  agreement: number | null;
  /** The median seconds per item. */
  time: number | null;
  careless: boolean;
  reasons: Carelessness[];
}

/** One rater's answers to one question, each with the others' answers about the same thing. */
interface Column {
  rater: string;
  isVote: boolean;
  answers: { own: Answer; others: Answer[] }[];
}

/** A row for each rater who has a name. */
export function ratersOf(questions: readonly AnsweredQuestion[]): RaterRow[] {
  const columns = questions.flatMap(({ rated, units }) => {
    const named = units.flatMap((unit) =>
      unit.flatMap((own) =>
        own.rater === undefined ? [] : { own, others: unit.filter(({ rater }) => rater !== own.rater) },
      ),
    );
    return Array.from(
      groupBy(named, ({ own }) => own.rater!),
      ([rater, answers]): Column => ({ rater, isVote: rated === 'pair', answers }),
    );
  });
  const raters = Array.from(groupBy(columns, ({ rater }) => rater).values(), summaryOf);
  const [usualAgreement, usualTime] = [
    medianOfOthers(raters.flatMap(({ agreement, shared }) => (shared >= ENOUGH_ITEMS ? (agreement ?? []) : []))),
    medianOfOthers(raters.flatMap(({ time, count }) => (count >= ENOUGH_ITEMS ? (time ?? []) : []))),
  ];
  const rows = raters.map(({ shared, isConstant, ...row }): RaterRow => {
    const { count, agreement, time } = row;
    const reasons: Carelessness[] = isConstant ? ['same_answer'] : [];
    if (shared >= ENOUGH_ITEMS && agreement !== null && fallsShort(agreement, usualAgreement(agreement), shared))
      reasons.push('disagrees');
    if (count >= ENOUGH_ITEMS && time !== null && time < FAST * usualTime(time)) reasons.push('fast');
    return { ...row, careless: reasons.length > 0, reasons };
  });
  const collator = new Intl.Collator('en', { numeric: true });
  return rows.sort((a, b) => collator.compare(a.rater, b.rater));
}

type Summary = Omit<RaterRow, 'careless' | 'reasons'> & { shared: number; isConstant: boolean };

function summaryOf(columns: readonly Column[]): Summary {
  const own = columns.flatMap(({ answers }) => answers.map((answer) => answer.own));
  const items = [...new Map(own.map((answer) => [answer.about, answer])).values()];
  const times = items.flatMap(({ seconds }) => seconds ?? []);
  const ratings = columns.flatMap(({ isVote, answers }) => (isVote ? [] : answers.map((answer) => answer.own.value)));
  const shared = columns.map(({ answers }) => answers.filter(({ others }) => others.length > 0));
  const correlations = shared.flatMap((answers) => {
    const rest = answers.map(({ others }) => meanOf(others.map(({ value }) => value)));
    const values = answers.map((answer) => answer.own.value);
    return answers.length < 3 ? [] : (spearman(values, rest) ?? []);
  });
  return {
    rater: columns[0].rater,
    count: items.length,
    mean: ratings.length > 0 ? meanOf(ratings) : null,
    agreement: correlations.length > 0 ? meanOf(correlations) : null,
    time: times.length > 0 ? median(times) : null,
    shared: Math.max(...shared.map(({ length }) => length)),
    isConstant: columns.some(isSuspiciouslyConstant),
  };
}

/** Where nearly every reply deserves the same answer, giving it is no sign of carelessness. */
function isSuspiciouslyConstant({ answers }: Column): boolean {
  const { choice } = answers[0].own;
  if (answers.length < ENOUGH_ITEMS || answers.some(({ own }) => own.choice !== choice)) return false;
  const alike = answers.flatMap(({ own, others }) => others.map(({ value }) => Number(value === own.value)));
  return alike.length > 0 && meanOf(alike) ** answers.length < UNLIKELY;
}

function fallsShort(agreement: number, usual: number, items: number): boolean {
  const shortfall = (Math.atanh(usual) - Math.atanh(agreement)) * Math.sqrt(items - 3);
  return usual > 0 && agreement < usual / 2 && shortfall > SHORTFALL;
}

/** Gives the function that takes one of the values to the median of the rest, which is NaN if there is no other. */
function medianOfOthers(values: readonly number[]): (own: number) => number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 2) / 2;
  return (own) => {
    const ofRest = (place: number): number => sorted[sorted[place] < own ? place : place + 1];
    return sorted.length < 2 ? NaN : (ofRest(Math.floor(middle)) + ofRest(Math.ceil(middle))) / 2;
  };
}
