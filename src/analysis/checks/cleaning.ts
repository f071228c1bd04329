import { InputError } from '../../errors.js';
import type { Run } from '../../scoring/run.js';
import { speechOf } from '../../text/speech.js';

/** Refuses to compare replies that hold reasoning or stop tokens with replies from which those are taken off. */
export function checkCleanedAlike(run: Run, baseline: Run, notes: string[], ignoreSignatures = false): void {
  const sides = [
    { name: 'the baseline', own: baseline, otherName: 'this run', other: run },
    { name: 'this run', own: run, otherName: 'the baseline', other: baseline },
  ];
  for (const { name, own, otherName, other } of sides) {
    const count = countUncleaned(own);
    if (count === 0 || countUncleaned(other) > 0) continue;
    const problem = `${count} of the replies in ${name} hold reasoning or stop tokens, and none in ${otherName} does`;
    if (other.raw === false && !ignoreSignatures) {
      const remedy = 'score both with --raw or both without, or pass --ignore-signatures';
      throw new InputError(`${problem}, since they were taken off there; ${remedy}`);
    }
    notes.push(problem);
  }
}

function countUncleaned({ corpus, raw }: Run): number {
  return raw === false ? 0 : corpus.turns.filter(({ response }) => speechOf(response).text !== response).length;
}
