/** Data sets and decoders whose files are rows with columns of their own. */
import type { ColumnNames } from '../../fields/columns.js';
import { plainName, quoted } from '../../fields/names.js';
import { splitItems } from '../../fields/values.js';
import { type Format, hasAll, hasAny } from '../format.js';
import { RowAdapter } from '../rows/row-adapter.js';

/** In StyEmp's columns, `_g` marks the prediction for the generated text, and `_t` that for the true one. */
const SIGNALS = {
  er: 'er',
  ip: 'ip',
  ex: 'ex',
  ei: 'intent',
  big5: 'extraversion',
  mbti_i: 'introversion',
  mbti_t: 'thinking',
};
const SIGNAL_COLUMNS = Object.entries(SIGNALS).flatMap(([column, signal]): [string, string][] => [
  [`${column}_g`, `signal.${signal}`],
  [`${column}_t`, `reference_signal.${signal}`],
]);
const NOT_A_SYSTEM = /^(context|ref|situation)$|emotion|concept/i;

function table(name: string, recognises: Format['recognises'], columns: ColumnNames, note?: string): Format {
  return {
    name,
    recognises,
    start(file) {
      if (note && !file.mapped.has('response')) file.notes.once(note);
      return new RowAdapter(file, columns);
    },
  };
}

/** The results that the StyEmp authors published. */
export const styemp = table('styemp', (first) => hasAll(first, 'generated', 'true') && !hasAll(first, 'response'), {
  response: ['generated'],
  reference: ['true'],
  grouped: new Map(SIGNAL_COLUMNS),
});

/** ESConv's `gen.json`, where `response` is the reference. The turns of a conversation share a `sample_id`. */
export const esconv = table(
  'esconv',
  (first) => hasAll(first, 'sample_id', 'post', 'response', 'generation'),
  { response: ['generation'], reference: ['response'], context: ['post'], dialog: ['sample_id'] },
  'read as ESConv output: "generation" is scored, and "response" is its reference',
);

/** CEM's results. Its own evaluation reads `Greedy`, so that is the response where there is a `Beam` too. */
export const cem = table(
  'cem',
  (first, { format }) => format === 'cem' || (hasAll(first, 'greedy', 'ref') && !hasAll(first, 'response')),
  { response: ['greedy', 'beam'], reference: ['ref'] },
  '"Greedy" is scored where there is a "Beam" too; for that, use --map response=Beam',
);

/** MoEL's comparison of systems: blocks like CEM's, with a line for each system under its name. */
export const moel: Format = {
  name: 'moel',
  recognises: (first, { format, mapped }) =>
    format === 'cem' && !hasAny(first, ['greedy', 'beam']) && !mapped.has('response'),
  start(file) {
    const rows = new RowAdapter(file, { reference: ['ref'] });
    return {
      take(fields, place) {
        const shared = Object.fromEntries(Object.entries(fields).filter(([name]) => NOT_A_SYSTEM.test(name)));
        const systems = Object.keys(fields).filter((name) => !NOT_A_SYSTEM.test(name));
        file.notes.once(`read as the replies of the systems ${quoted(systems)}`);
        return systems.flatMap((system) => rows.take({ ...shared, system, response: fields[system] }, place));
      },
    };
  },
};

/** GRADE's human judgements, which rate how coherent a response is with its context. */
export const grade: Format = {
  name: 'grade',
  recognises: (first) => hasAll(first, 'context', 'response', 'humanscores'),
  start(file) {
    const grouped = new Map([['humanscores', 'rating.HumanScores']]);
    const rows = new RowAdapter(file, { system: ['system', 'dialogmodel'], grouped });
    const split = ([name, value]: [string, unknown]): [string, unknown] => [
      name,
      plainName(name) === 'context' && typeof value === 'string' ? splitItems(value) : value,
    ];
    return { take: (fields, place) => rows.take(Object.fromEntries(Object.entries(fields).map(split)), place) };
  },
};
