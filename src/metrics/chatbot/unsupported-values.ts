/**
 * The share of turns whose reply, or an argument of whose tool calls, holds a number, amount, date, time, id or address
 * that no source holds and that simple arithmetic does not give. Statistics: that, 1, and the same for each of the two.
 */
import { loadValueReader } from '../../text/values/reader.js';
import { defineMetric, meanOfTurns } from '../metric.js';
import { valueChecker } from './checked-values.js';
import { replacedNames } from './replaced-names.js';
import { replacedValues } from './replaced-values.js';

export const unsupportedValues = defineMetric({
  id: 'unsupported_values',
  version: 1,
  kind: 'sums',
  description: 'Share of turns with a number, date, id or address that no source holds',
  range: () => [0, 1],
  showsEvidence: true,
  direction: () => 'lower',
  options: {},
  async prepare(_, { shared }) {
    const checked = await shared('checked values', valueChecker);
    return {
      measure(turn, __, showEvidence) {
        const unsupported = checked(turn).filter(({ support }) => !support);
        // The reply's own values come first, since the report marks the first list of quotations.
        const named = unsupported
          .toSorted((a, b) => Number(Boolean(a.argument)) - Number(Boolean(b.argument)))
          .map(({ value, argument }) => `"${value.text}"${argument ? ` (${argument})` : ''}`);
        if (named.length > 0) showEvidence(`no source holds ${[...new Set(named)].join(', ')}`);
        const inArguments = unsupported.filter(({ argument }) => argument).length;
        return [unsupported.length > 0, true, unsupported.length > inArguments, inArguments > 0].map(Number);
      },
    };
  },
  async faultsSince(pairs) {
    const [checked, reader] = [await valueChecker(), await loadValueReader()];
    const found = pairs.map(
      ({ now, before }) =>
        [now, [...replacedValues(now, before, checked, reader), ...replacedNames(now, before)].join('; ')] as const,
    );
    return new Map(found.filter(([, evidence]) => evidence));
  },
  value: meanOfTurns,
  details: ([, , replies, calls]) => ({ in_replies: replies, in_arguments: calls }),
});
