import { InputError } from '../../../errors.js';
import { groupBy } from '../../../hierarchy/units.js';
import type { LoggedCall } from '../../call.js';
import { errorOf, knowledgeIn } from '../../fields/call-fields.js';
import { decoded, isObject, type Json } from '../../fields/literals.js';
import { scoresOf, tokenCounts } from '../../fields/measures.js';
import { hasNames, valueAt } from '../../fields/paths.js';
import { isAbsent, nameOf, numberOf } from '../../fields/values.js';
import { replyIn } from '../../providers/replies.js';
import type { Exchange } from '../exchange.js';
import type { Format } from '../format.js';
import { Log } from './log.js';

/** One provider's answer to one test, under one of the prompts. */
interface Result {
  provider: string;
  /** What tells the prompt from the provider's others, and what people call it. */
  prompt: { key: unknown; label: string };
  exchange: Exchange;
}

const OUTPUT_COLUMN = /^\[(.+?)\] (.*)$/s;
/** Older tables put the verdict before the reply, and its reason after it. */
const VERDICT = /^\[(PASS|FAIL|ERROR)\](?: \((-?[\d.]+)[^\n]*\))?\s*([^]*?)(?:\s*\n(?:Pass|Fail) Reason: ([^]*))?$/;
/** The table's reader names a column such as `Status` after the column of replies that it follows. */
const DETAIL_COLUMN = /\n(Status|Score|Named Scores|Grader Reason|Comment|Reasoning|Metric: .*)$/;
const SCORED_VERDICT = /^\[(PASS|FAIL|ERROR)\] \(\d\.\d\d/;
/** promptfoo puts a model's reasoning before its reply, with Anthropic's signature between them. */
const THINKING =
  /^(?:Thinking: ([^]*?)\nSignature: .*\n\n|Redacted Thinking: .*\n\n|Thinking: ((?:.|\n(?!\n))*)\n\n(?![^]*\n\n))/;
/** A test with a simulated user has the whole conversation as its output. */
const SIMULATED = /^User: [^]*\n---\nAssistant: /;
const LONGEST_LABEL = 40;

/** promptfoo's results, as JSON, JSON Lines or CSV. A provider that was run with several prompts is a system with each. */
export const promptfoo: Format = {
  name: 'promptfoo',
  recordsIn: ({ results }) => isObject(results) && hasNames(results, 'stats') && results.results,
  recognises: (_, { cells }, fields) =>
    hasNames(fields, 'provider', 'prompt', 'vars', 'success') ||
    (cells &&
      outputColumns(fields).some((name) => hasNames(fields, `${name}\nStatus`) || VERDICT.test(String(fields[name])))),
  start(file) {
    const log = new Log(file);
    const all: (Omit<Result, 'exchange'> & { calls: LoggedCall[] })[] = [];
    return {
      take(fields, place) {
        const results = hasNames(fields, 'provider', 'vars')
          ? [resultOf(fields, log)]
          : cellsOf(fields, place.number, log);
        all.push(
          ...results.map(({ exchange, ...result }) => ({
            ...result,
            calls: log.calls(unwrapped(exchange, log), fields, place),
          })),
        );
        return [];
      },
      *finish() {
        for (const [provider, results] of file.mapped.has('system') ? [] : groupBy(all, (result) => result.provider)) {
          const prompts = [...groupBy(results, ({ prompt }) => prompt.key).values()];
          const labels = prompts.map(([{ prompt }]) => prompt.label);
          const areNames =
            new Set(labels).size === labels.length &&
            labels.every((label) => label.length <= LONGEST_LABEL && !label.includes('\n'));
          prompts.forEach((own, place) => {
            const system =
              prompts.length === 1 ? provider : `${provider} / ${areNames ? labels[place] : `prompt ${place + 1}`}`;
            for (const call of own.flatMap(({ calls }) => calls)) call.system = system;
          });
        }
        for (const { calls } of all) yield { place: calls[0].place, records: 1, read: () => calls };
      },
    };
  },
};

/** Takes apart what promptfoo has joined into one output. */
function unwrapped(exchange: Exchange, { file }: Log): Exchange {
  const { response, sent } = exchange;
  if (typeof response !== 'string') return exchange;
  if (SIMULATED.test(response)) {
    const messages = response.split(/\n---\n(?=(?:User|Assistant): )/).map((text) => {
      const [role] = text.split(': ', 1);
      return { role, content: text.slice(role.length + 2) };
    });
    return {
      ...exchange,
      chat: file.messages.chat(messages, 'output'),
      instructions: sent?.instructions ?? sent?.messages.at(0)?.text,
    };
  }
  if (file.options.raw || !/^(Redacted )?Thinking: [^]*\n\n/.test(response)) return exchange;
  const [found, signed, plain] = THINKING.exec(response) ?? [];
  if (found) return { ...exchange, response: `<think>${signed ?? plain ?? ''}</think>${response.slice(found.length)}` };
  throw new InputError(
    'promptfoo has put reasoning before this reply, and nothing shows where it ends: run it with showThinking: false, or score both with --raw',
  );
}

function resultOf(fields: Json, log: Log): Result {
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
    exchange: {
      id: nameOf(fields.testIdx),
      sent: log.sent(at('prompt.raw')),
      response: isSpeech ? output : JSON.stringify(output),
      knowledge: knowledgeIn(at('vars.context')),
      // A failed assertion is an `error` too, but not a failed call.
      error: errorOf(
        at('response.error') ?? (fields.failureReason === 2 || output === undefined ? fields.error : undefined),
      ),
      finishReason: at('response.finishReason'),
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
function cellsOf(fields: Json, number: number, log: Log): Result[] {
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
      exchange: {
        id: String(number - 1),
        sent: log.sent(request),
        knowledge: knowledgeIn(vars.get('context') || undefined),
        ...outcome,
        meta,
      },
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
