/**
 * `judge.NAME`: a language model's score on a rubric's scale. The value of a level is the mean of its turns, or of its
 * dialogs for a rubric that is about whole dialogs. Statistics: the score, 1, and whether it is a dialog's. A dialog's
 * score is carried by its first turn.
 */
import { InputError } from '../../errors.js';
import type { Turn } from '../../hierarchy/levels.js';
import { type Judge, rubricDigest } from '../../models/judge/judge.js';
import { writeMaterial } from '../../models/judge/prompt.js';
import { pointsOf, type Rubric, shippedRubrics } from '../../models/judge/rubric.js';
import { type Failure, FAILURES } from '../../models/judge/verdict.js';
import type { ModelSettings } from '../../models/signal.js';
import type { Observer } from '../../observer.js';
import { type CustomDefinition, savedCustomMetric } from '../custom.js';
import { meanOfTurns, type Measurer, type Metric, type SumsMetric } from '../metric.js';
import { lackOf, materialOf, REMEDIES } from './material.js';

export const JUDGE = 'judge.';

export const isJudged = ({ id }: { id: string }): boolean => id.startsWith(JUDGE);

/** A metric without its rubric: enough to pool statistics that were saved. */
export function savedJudgeMetric(id: string, definition: CustomDefinition): SumsMetric {
  return {
    ...savedCustomMetric(id, definition),
    showsEvidence: true,
    isAsSaved: isSameJudge,
    isFailure: (reason) => Object.hasOwn(FAILURES, reason),
    prepare() {
      throw new InputError(
        `${id} has a rubric of your own (give it with --rubric ${id.slice(JUDGE.length)}=FILE, or leave it out with --metrics)`,
      );
    },
    value: (sums, _options, single) =>
      sums[1] === 0 || (single && sums[2] > 0) ? 'judged_by_dialog' : meanOfTurns(sums),
  };
}

export function judgeMetric(name: string, rubric: Rubric): SumsMetric {
  const id = JUDGE + name;
  const points = pointsOf(rubric);
  const range = [Math.min(...points), Math.max(...points)];
  return {
    ...savedJudgeMetric(id, { direction: rubric.direction, range, description: rubric.question }),
    isAsSaved: (signature, models) =>
      isSameJudge(signature, models) &&
      signature.get('rubric') === rubricDigest(rubric, signature.get('reasons') === 'true'),
    unsupported(turns) {
      const lackIn = (turn: Turn): string | undefined => lackOf(materialOf(turn, rubric), rubric);
      const lack = turns.length > 0 && turns.every(lackIn) && lackOf(materialOf(turns[0], rubric), rubric);
      return lack ? `${id}: the input has no ${lack} (${REMEDIES[lack]})` : undefined;
    },
    prepare: (_, { runtime }) => measurerOf(id, rubric, runtime.judge!, runtime.observer),
  };
}

/** A saved run keeps its values, unless the user now asks for another model, or for reasons that it lacks. */
function isSameJudge(signature: ReadonlyMap<string, string>, { judge }: ModelSettings): boolean {
  const { model = signature.get('model'), withReasons } = judge?.settings ?? {};
  return model === signature.get('model') && (!withReasons || signature.get('reasons') === 'true');
}

async function measurerOf(id: string, rubric: Rubric, judge: Judge, observer: Observer): Promise<Measurer<number[]>> {
  const signal = await judge.signalFor(id, rubric, observer);
  const isOfDialogs = rubric.level === 'dialog';
  const carrierOf = (turn: Turn): Turn => (isOfDialogs ? turn.dialog.turns[0] : turn);
  const failures = new Map<Failure, number>();
  return {
    signature: { ...signal.signature, ...(isOfDialogs && { of: 'dialogs' }) },
    needs: [
      {
        signal,
        inputs(turn) {
          const material = turn === carrierOf(turn) && materialOf(turn, rubric);
          return material && !lackOf(material, rubric) ? [[writeMaterial(material)]] : [];
        },
      },
    ],
    measure(turn, read, showEvidence) {
      const material = materialOf(turn, rubric);
      const lack = lackOf(material, rubric);
      if (lack) return `no_${lack}`;
      const { score, evidence } = read(signal, [writeMaterial(material)]);
      if (turn !== carrierOf(turn)) return typeof score === 'string' ? score : [0, 0, 1];
      if (evidence) showEvidence(evidence);
      if (typeof score === 'number') return [score, 1, Number(isOfDialogs)];
      if (!judge.settings.isDryRun) failures.set(score, (failures.get(score) ?? 0) + 1);
      return score;
    },
    notesOn: () =>
      Array.from(
        failures,
        ([failure, count]) => `${id} has no value for ${count} of the ${rubric.level}s, as ${FAILURES[failure]}.`,
      ),
  };
}

/** A saved run opens with its values also after a later release has reworded the rubric. */
export const JUDGE_METRICS: readonly Metric[] = shippedRubrics().map(([name, rubric]) => ({
  ...judgeMetric(name, rubric),
  isUsersOwn: false,
  isAsSaved: isSameJudge,
}));
