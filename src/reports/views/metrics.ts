import type { Metric, Requirement } from '../../metrics/metric.js';
import { defaultsOf } from '../../metrics/options.js';
import { type Paper, papersOf } from '../../metrics/papers.js';
import { PRESETS } from '../../metrics/presets.js';
import type { Column, Output } from '../table.js';

const texts = (...names: string[]): Column[] => names.map((name, at) => ({ name, type: 'text', key: at === 0 }));

const NEEDS: Record<Requirement, string> = {
  reference: 'a reference',
  prompt: 'a prompt',
  knowledge: 'knowledge',
  instructions: 'instructions',
  expect: 'the field "expect"',
};

const CITE_DIALEVAL = 'To cite dialeval itself, or a metric that has no paper, see CITATION.cff.';

function describe(metric: Metric): {
  id: string;
  version: number;
  description: string;
  range: (number | null)[];
  direction: string;
  requires: readonly Requirement[];
  presets: string[];
  papers: Paper[];
  options: { name: string; default: unknown; expects: string; description: string }[];
} {
  const { id, version, description } = metric;
  const defaults = defaultsOf(metric.options);
  return {
    id,
    version,
    description,
    range: metric.range(defaults).map((bound) => (Number.isFinite(bound) ? bound : null)),
    direction: metric.direction(defaults),
    requires: metric.requires?.(defaults) ?? [],
    presets: PRESETS.filter(({ metrics }) => metrics.includes(id)).map(({ name }) => name),
    papers: papersOf(id),
    options: Object.entries(metric.options).map(([name, spec]) => ({
      name,
      default: spec.default,
      expects: spec.expects,
      description: spec.description,
    })),
  };
}

function showRange([low, high]: (number | null)[]): string {
  if (high === null) return low === null ? 'any' : `${low} up`;
  return low === null ? `to ${high}` : `${low} to ${high}`;
}

/** Each paper once, beside the metrics to cite it for. */
function citations(rows: readonly { id: string; papers: readonly Paper[] }[]): string[][] {
  const idsByCitation = new Map<string, string[]>();
  for (const { id, papers } of rows) {
    for (const { authors, year, title, venue } of papers) {
      const citation = `${authors} (${year}). ${title}. ${venue}.`;
      idsByCitation.set(citation, [...(idsByCitation.get(citation) ?? []), id]);
    }
  }
  return Array.from(idsByCitation, ([citation, ids]) => [ids.join(', '), citation]);
}

/** What exists: the metrics, their papers, and either the presets or, `inDetail`, the metrics' options. */
export function metricsOutput(metrics: readonly Metric[], inDetail: boolean): Output {
  const rows = metrics.map(describe);
  const cited = citations(rows);
  const options = {
    columns: texts('option', 'default', 'description'),
    rows: () =>
      rows.flatMap(({ id, options: specs }) =>
        specs.map((spec) => [
          `${id}.${spec.name}`,
          JSON.stringify(spec.default),
          `${spec.description} (${spec.expects})`,
        ]),
      ),
  };
  const presets = {
    columns: texts('preset', 'description'),
    rows: () => PRESETS.map(({ name, description, metrics: ids }) => [name, `${description} ${ids.join(', ')}`]),
  };
  return {
    json: { schema: 1, metrics: rows, presets: PRESETS },
    tables: [
      {
        columns: texts('metric', 'range', 'better', 'description'),
        rows: () =>
          rows.map(({ id, range, direction, description, requires }) => [
            id,
            showRange(range),
            direction,
            [description.replace(/\.$/, ''), ...requires.map((need) => `(needs ${NEEDS[need]})`)].join(' '),
          ]),
      },
      inDetail ? options : presets,
      ...(cited.length > 0 ? [{ columns: texts('for', 'cite'), rows: () => cited }] : []),
    ],
    footer: inDetail
      ? ['Set an option with --set metric.option=value.', CITE_DIALEVAL]
      : [
          'rating.NAME, meta.NAME and lexicon.NAME score your own ratings, numbers and lexicons.',
          'judge.NAME needs --judge-url and --judge-model, and --rubric NAME=FILE adds a question of your own.',
          '"dialeval metrics ID" shows a metric\'s options.',
          CITE_DIALEVAL,
        ],
  };
}
