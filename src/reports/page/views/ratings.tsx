import type { VNode } from 'preact';
import type { ReportDimension } from '../../../analysis/report/data.js';
import { Choice, Link } from '../controls.js';
import { showInterval, twoDecimals } from '../numbers.js';
import { type Page, sortedBy, usePage } from '../page.js';
import { Table } from '../table.js';
import { RatingPlot } from './rating-plot.js';

/** Below this reliability, the estimate of a ceiling is mostly noise. */
const LEAST_RELIABILITY = 0.2;

export const labelOf = ({ name, rated }: ReportDimension): string => `${name} (${rated}s)`;

/** The rated dimensions of the chosen file, or by default those of all files together. */
export function chosenDimensions({ summary, state }: Page): ReportDimension[] {
  const file = summary.dimensions.find(({ source }) => source === state.file)?.source;
  return summary.dimensions.filter(({ source }) => source === file);
}

/** The metrics in the order of their agreement with one rated dimension. */
export function Ratings(): VNode {
  const page = usePage();
  const { summary, detail, state, go, metric } = page;
  const files = [...new Set(summary.dimensions.flatMap(({ source }) => source ?? []))];
  const dimensions = chosenDimensions(page);
  const dimension =
    dimensions.find((each) => labelOf(each) === state.rating) ??
    dimensions.find(({ name }) => /overall/i.test(name)) ??
    dimensions[0];

  const agreements = summary.metrics.map((each, place) => ({ ...each, ...dimension.agreements[place] }));
  const ranked = sortedBy(agreements, ({ spearman, direction }) =>
    spearman === null ? null : { higher: -spearman, lower: spearman, none: -Math.abs(spearman) }[direction],
  );
  const rows = ranked.map(({ id, spearman, ci, n }) => ({
    key: id,
    cells: [
      <Link to={{ metric: id, bin: '' }}>
        <span class={id === metric.id ? 'chosen' : undefined}>{id}</span>
      </Link>,
      [twoDecimals(spearman), <small>{showInterval(ci, twoDecimals)}</small>],
      n.toLocaleString('en'),
    ],
  }));
  return (
    <>
      <div class="controls">
        {files.length > 0 && (
          <Choice
            label="File"
            value={dimension.source ?? ''}
            choices={[['', 'All files together'], ...files]}
            onChoose={(file) => go({ file })}
          />
        )}
        <Choice
          label="Rating"
          value={labelOf(dimension)}
          choices={dimensions.map(labelOf)}
          onChoose={(rating) => go({ rating })}
        />
      </div>
      <div class="halves">
        <div>
          <Table label="Agreement with the ratings" headings={['Metric', 'Spearman', 'n']} rows={rows} />
          <p class="caption">
            The metric that agrees best comes first, with its 95% interval. Where lower is better, a negative
            correlation agrees; where neither end is, either sign does.{' '}
            {files.length > 0 &&
              dimension.source === undefined &&
              'Joining the files assumes that they were rated on one scale.'}
          </p>
          <p class="caption ceiling">{describeCeiling(dimension)}</p>
        </div>
        {detail && <RatingPlot dimension={dimension} />}
      </div>
    </>
  );
}

function describeCeiling({ reliability, rated, agreements }: ReportDimension): string {
  if (reliability === null) return `No ceiling is given: no ${rated} has two raters, or all were rated alike.`;
  if (reliability < LEAST_RELIABILITY)
    return `No ceiling is given, since the raters barely agree: the reliability of their mean is below ${LEAST_RELIABILITY}.`;
  const ceiling = Math.sqrt(reliability);
  return agreements.some(({ spearman }) => Math.abs(spearman ?? 0) > ceiling)
    ? "No ceiling is given: the estimate from the raters' agreement is below a measured correlation, and so unreliable."
    : `Against these raters, a flawless metric could reach ${twoDecimals(ceiling)}.`;
}
