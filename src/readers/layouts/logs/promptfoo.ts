import type { Row } from '../../../hierarchy/rows.js';
import { groupBy } from '../../../hierarchy/units.js';
import { decoded, isObject, type Json } from '../../fields/literals.js';
import { scoresOf, tokenCounts } from '../../fields/measures.js';
import { hasNames, valueAt } from '../../fields/paths.js';
import { isAbsent, nameOf, numberOf } from '../../fields/values.js';
import { replyIn } from '../../providers/replies.js';
import type { Layout } from '../layout.js';
import { LogReader, type OwnRow } from './log-reader.js';

/** One provider's answer to one test, under one of the prompts. */
interface Result {
  provider: string;
  /** What tells the prompt from the provider's others, and what people call it. */
  prompt: { key: unknown; label: string };
  own: OwnRow;
}

const OUTPUT_COLUMN = /^\[(.+?)\] (.*)$/s;
/** Older tables put the verdict before the reply, and its reason after it. */
const VERDICT = /^\[(PASS|FAIL|ERROR)\](?: \((-?[\d.]+)[^\n]*\))?\s*([^]*?)(?:\s*\n(?:Pass|Fail) Reason: ([^]*))?$/;
/** The table's reader names a column such as `Status` after the column of replies that it follows. */
const DETAIL_COLUMN = /\n(Status|Score|Named Scores|Grader Reason|Comment|Reasoning|Metric: .*)$/;
const SCORED_VERDICT = /^\[(PASS|FAIL|ERROR)\] \(\d\.\d\d/;
const LONGEST_LABEL = 40;

/** promptfoo's results, as JSON, JSON Lines or CSV. A provider that was run with several prompts is a system with each. */
export const promptfoo: Layout = {
  name: 'promptfoo',
  recognises: (_, { cells }, { fields }) =>
    hasNames(fields, 'provider', 'prompt', 'vars', 'success') ||
    (cells &&
      outputColumns(fields).some((name) => hasNames(fields, `${name}\nStatus`) || VERDICT.test(String(fields[name])))),
  start(input) {
    const reader = new LogReader(input);
    const all: (Omit<Result, 'own'> & { row: Row; number: number })[] = [];
    return {
      take(record, number) {
        const results = hasNames(record.fields, 'provider', 'vars')
          ? [resultOf(record.fields)]
          : cellsOf(record.fields, number);
        const rows = results.flatMap(({ own, ...result }) =>
          reader.take(record, own, number).map((row) => ({ ...result, row, number })),
        );
        all.push(...rows);
        return undefined;
      },
      *finish() {
        for (const [provider, results] of reader.isMapped('system') ? [] : groupBy(all, (result) => result.provider)) {
          const prompts = [...groupBy(results, ({ prompt }) => prompt.key).values()];
          const labels = prompts.map(([{ prompt }]) => prompt.label);
          const areNames =
            new Set(labels).size === labels.length &&
            labels.every((label) => label.length <= LONGEST_LABEL && !label.includes('\n'));
          prompts.forEach((own, place) => {
            const system =
              prompts.length === 1 ? provider : `${provider} / ${areNames ? labels[place] : `prompt ${place + 1}`}`;
            for (const { row } of own) row.system = system;
          });
        }
        for (const { row, number } of all) yield { row, number, records: 1 };
      },
    };
  },
};

function resultOf(fields: Json): Result {
  const at = (path: string): unknown => valueAt(fields, path);
  const [output, vars] = [at('response.output'), at('vars')];
  const isSpeech = isAbsent(output) || typeof output === 'string' || replyIn(output);
  const label = nameOf(at('prompt.label | prompt.display')) ?? '';
  const meta = {
    ...(at('testCase.metadata') as Json | undefined),
    ...(isObject(vars) && vars),
    ...tokenCounts(at('response.tokenUsage')),
    ...verdictOf(fields.success, fields.score, fields.namedScores),
    latency_ms: fields.latencyMs,
    cost: fields.cost,
  };
  return {
    provider: nameOf(at('provider.label')) ?? nameOf(at('provider.id | provider')) ?? 'provider',
    prompt: { key: fields.promptIdx ?? label, label },
    own: {
      id: fields.testIdx,
      request: at('prompt.raw'),
      response: isSpeech ? output : JSON.stringify(output),
      knowledge: at('vars.context'),
      // A failed assertion is an `error` too, but not a failed call.
      error: at('response.error') ?? (fields.failureReason === 1 && output !== undefined ? undefined : fields.error),
      meta,
    },
  };
}

/** The oldest tables name a column by its prompt alone, so that only its cells show what it is. */
function outputColumns(fields: Json): string[] {
  const holdsReplies = (name: string): boolean => OUTPUT_COLUMN.test(name) || SCORED_VERDICT.test(String(fields[name]));
  return Object.keys(fields).filter((name) => holdsReplies(name) && !DETAIL_COLUMN.test(name));
}

/** A row of the table is one test, with its variables first and then a column for each provider and prompt. */
function cellsOf(fields: Json, number: number): Result[] {
  const columns = outputColumns(fields);
  const vars = new Map(
    Object.entries(fields)
      .filter(([name]) => !OUTPUT_COLUMN.test(name) && !columns.includes(name))
      .map(([name, cell]) => [name, unescaped(cell)]),
  );
  return columns.map((column) => {
    const [, provider = nameOf(valueAt(column, 'provider')) ?? column, label = column] =
      OUTPUT_COLUMN.exec(column) ?? [];
    const cell = unescaped(fields[column]);
    const [, oldStatus, oldScore, oldText, reason] = hasNames(fields, `${column}\nStatus`)
      ? []
      : (VERDICT.exec(cell) ?? []);
    const status = oldStatus ?? fields[`${column}\nStatus`];
    const text = oldText?.replace(`${reason}\n---\n`, '') ?? cell;
    const filledIn = label.replace(/\{\{\s*(\w+)\s*\}\}/g, (whole, name: string) => vars.get(name) ?? whole);
    const variable = ['question', 'query', 'input', 'message'].find((name) => vars.has(name));
    const request = filledIn === label ? vars.get(variable ?? (vars.size === 1 ? [...vars.keys()][0] : '')) : filledIn;
    const verdict = verdictOf(
      status === 'PASS',
      oldScore ?? fields[`${column}\nScore`],
      fields[`${column}\nNamed Scores`],
    );
    const outcome = status === 'ERROR' ? { error: text || 'error' } : { response: text };
    const meta = { ...Object.fromEntries(vars), ...verdict };
    return {
      provider,
      prompt: { key: column, label },
      own: { id: number - 1, request, knowledge: vars.get('context'), ...outcome, meta },
    };
  });
}

function verdictOf(success: unknown, score: unknown, namedScores: unknown): Json {
  const named = decoded(namedScores);
  return {
    ...scoresOf([...Object.entries(isObject(named) ? named : {}), ['success', success]]),
    score: numberOf(score),
  };
}

/** promptfoo puts an apostrophe before a cell that a spreadsheet would take for a formula. */
function unescaped(cell: unknown): string {
  return String(cell).replace(/^'(?=[=+@-])/, '');
}
