import { InputError } from '../../errors.js';
import { KEPT_BY_RAW } from '../../readers/fields/transcript.js';
import type { Run } from '../../scoring/run.js';
import { speechOf } from '../../text/speech.js';

/** Refuses to compare replies that hold reasoning or stop tokens with replies from which those were taken off. */
export function checkCleanedAlike(
  run: Run,
  baseline: Run,
  ignoreSignatures: boolean | undefined,
  notes: string[],
): void {
  const sides = [
    { name: 'the baseline', own: baseline, otherName: 'this run', other: run },
    { name: 'this run', own: run, otherName: 'the baseline', other: baseline },
  ];
  for (const { name, own, otherName, other } of sides) {
    const count = wasCleaned(own) ? 0 : countUncleaned(own);
    if (count === 0 || (!wasCleaned(other) && countUncleaned(other) > 0)) continue;
    const problem = `${count} of the replies in ${name} hold reasoning or stop tokens, and none in ${otherName} does`;
    if (wasCleaned(other) && !ignoreSignatures) {
      const remedy = 'score both with --raw or both without, or pass --ignore-signatures';
      throw new InputError(`${problem}, since they were taken off there; ${remedy}`);
    }
    notes.push(problem);
  }
}

function wasCleaned({ notes }: Run): boolean {
  return notes.some(({ message }) => message.includes(KEPT_BY_RAW));
}

function countUncleaned({ corpus }: Run): number {
  return corpus.turns.filter(({ response }) => speechOf(response).text !== response).length;
}
