import type { ExplainedUnit, ExplainResult, Explanation } from '../../analysis/explain.js';
import { LEVELS } from '../../hierarchy/levels.js';
import type { Side } from '../../metrics/human-centered/explanation.js';
import { isJudged } from '../../metrics/judge/index.js';
import { tableOf } from '../records.js';
import type { Cell, Column, Output, Table } from '../table.js';

const KEYS = [...LEVELS].reverse();

export function explanationOutput(result: ExplainResult): Output {
  const hasTerms = result.rows.some(({ explanations }) => explanations.length > 0);
  const evidence = result.rows.some((unit) => unit.evidence) ? [evidenceTable(result)] : [];
  const unshown = result.rows
    .flatMap((unit) => unit.evidence ?? [])
    .reduce((sum, { found, turns }) => sum + found - turns.length, 0);
  return {
    json: result,
    tables: [
      ...result.rows.flatMap((unit) => unit.explanations.map((explanation) => tableFor(unit, explanation))),
      ...evidence,
    ],
    csv: hasTerms || evidence.length === 0 ? termTable(result) : evidence[0],
    footer: [
      ...(hasTerms
        ? [
            "The parts add up to the value. A score is a category's weight per word, and terms come in order of what they add to it.",
          ]
        : []),
      ...(['agreeableness', 'empathy'].some((id) => id in result.signatures)
        ? ["agreeableness and empathy estimate a writer's disposition, not a reply's quality."]
        : []),
      ...(unshown > 0
        ? [`The evidence of ${unshown} more ${unshown === 1 ? 'turn' : 'turns'} is not shown: raise --top.`]
        : []),
    ],
  };
}

function whyNoEvidence(metric: string, value: number | null): string {
  if (value === null) return 'no turn has a value';
  return isJudged({ id: metric }) ? 'the judge gave no reasons (--judge-reasons asks for them)' : 'nothing was found';
}

/** A row for each cited turn, and one for each metric that found nothing in a unit. */
function evidenceTable({ rows }: ExplainResult): Table {
  const lines = rows.flatMap(({ evidence: findings = [], ...unit }) =>
    findings.flatMap(({ metric, value, turns }) =>
      (turns.length > 0 ? turns : [{ value, evidence: whyNoEvidence(metric, value) }]).map((turn) => ({
        ...unit,
        metric,
        ...turn,
      })),
    ),
  );
  return tableOf('Evidence', lines, [
    { name: 'system', type: 'text', key: true, of: (line) => line.system },
    { name: 'metric', type: 'text', key: true, of: (line) => line.metric },
    { name: 'dialog', type: 'text', key: true, of: (line) => line.dialog },
    { name: 'turn', type: 'integer', key: true, of: (line) => line.turn },
    { name: 'value', type: 'number', of: (line) => line.value },
    { name: 'evidence', type: 'text', of: (line) => line.evidence },
  ]);
}

function titleOf(unit: ExplainedUnit, { metric, value, words, caution, undefined: reasons }: Explanation): string {
  const names = KEYS.filter((level) => unit[level] !== undefined).map((level) => `${level} ${unit[level]}`);
  const shown = value === null ? `undefined (${Object.keys(reasons ?? {}).join(', ')})` : value.toFixed(4);
  return `${metric} of ${names.join(', ')}: ${shown}, from ${words} words${caution ? ` (${caution})` : ''}`;
}

const listed = ({ terms }: Side): string =>
  terms.map(({ term, count }) => (count > 1 ? `${term} ×${count}` : term)).join(', ');

/** A row for each category or, where there is only one, for each term. */
function tableFor(unit: ExplainedUnit, explanation: Explanation): Table {
  const title = titleOf(unit, explanation);
  const { categories } = explanation;
  if (categories.length === 1) return { title, ...linearRows(explanation) };
  const sides = explanation.prompt_words === undefined ? ['agent'] : ['agent', 'prompt'];
  const columns: Column[] = [
    { name: 'category', type: 'text', key: true },
    { name: 'part', type: 'number' },
    ...sides.map((side): Column => ({ name: side, type: 'number', show: (score) => score.toFixed(3) })),
    { name: 'terms', label: sides.map((side) => `${side}'s terms`).join(' / '), type: 'text' },
  ];
  const rows = categories.map(({ category, part, agent, prompt }) => {
    const both = prompt ? [agent, prompt] : [agent];
    return [category, part, ...both.map(({ score }) => score), both.map((side) => listed(side) || '-').join(' / ')];
  });
  return { title, columns, rows: () => rows };
}

function linearRows({ value, categories: [{ intercept, agent }] }: Explanation): Table {
  const rest = agent.terms.reduce((left, { adds }) => left - adds, (value ?? 0) - intercept);
  const rows: Cell[][] = [
    ...agent.terms.map(({ term, count, adds }) => [term, String(count), adds]),
    ['(other terms)', '', Math.abs(rest) < 1e-9 ? 0 : rest],
    ['(intercept)', '', intercept],
  ];
  const columns: Column[] = [
    { name: 'term', type: 'text', key: true },
    { name: 'count', type: 'text' },
    { name: 'part', type: 'number' },
  ];
  return { columns, rows: () => (value === null ? [] : rows) };
}

/** A row for each term, and one for each side of a category that has none. */
function termTable({ level, rows }: ExplainResult): Table {
  const keys = KEYS.slice(0, KEYS.indexOf(level) + 1);
  const fields = {
    metric: 'text',
    value: 'number',
    category: 'text',
    part: 'number',
    side: 'text',
    score: 'number',
    term: 'text',
    count: 'integer',
    adds: 'number',
  } as const;
  return {
    columns: [
      ...keys.map((name): Column => ({ name, type: name === 'turn' ? 'integer' : 'text' })),
      ...Object.entries(fields).map(([name, type]) => ({ name, type })),
    ],
    *rows() {
      for (const unit of rows) {
        for (const cells of unit.explanations.flatMap(termRows))
          yield [...keys.map((key) => unit[key] ?? null), ...cells];
      }
    },
  };
}

function termRows({ metric, value, categories }: Explanation): Cell[][] {
  return categories.flatMap(({ category, part, agent, prompt }) =>
    Object.entries(prompt ? { agent, prompt } : { agent }).flatMap(([side, { score, terms }]) => {
      const tails: Cell[][] = terms.map(({ term, count, adds }) => [term, count, adds]);
      return (tails.length > 0 ? tails : [[null, null, null]]).map((tail) => [
        metric,
        value,
        category,
        part,
        side,
        score,
        ...tail,
      ]);
    }),
  );
}
