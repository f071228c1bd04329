import { dot, linearRegressionY, plot } from '@observablehq/plot';
import { caption, counted, element, labelled, select, showInterval, twoDecimals } from './dom.js';
import { PLOT_STYLE, type Page, type View } from './view.js';

export function ratingsView(page: Page, redraw: () => void): View {
  const { dimensions, metrics } = page.data;
  if (dimensions.length === 0) return () => [caption('This run has no human ratings.')];
  const choice = select(
    dimensions.map(({ name, rated }) => `${name} (${rated}s)`),
    redraw,
  );
  const controls = element('div', 'controls', labelled('Rating', choice));

  return (width) => {
    const { name, rated, ratings, ceiling, agreements } = dimensions[choice.selectedIndex];
    const { id } = metrics[page.metric];
    const { values, n, spearman, ci } = agreements[page.metric];
    const points = values.flatMap((value, unit) => (value === null ? [] : { value, rating: ratings[unit] }));
    if (points.length === 0) return [controls, caption(`No rated ${rated} has a value for ${id}.`)];
    const figure = plot({
      width,
      height: 320,
      marginBottom: 40,
      marginTop: 28,
      inset: 8,
      grid: true,
      style: PLOT_STYLE,
      ariaLabel: `${name} against ${id}`,
      x: { label: id, labelArrow: 'none', labelAnchor: 'center', labelOffset: 34 },
      y: { label: name, labelArrow: 'none' },
      marks: [
        dot(points, {
          x: 'value',
          y: 'rating',
          r: 3.5,
          fill: 'var(--accent)',
          fillOpacity: points.length > 200 ? 0.3 : 0.55,
        }),
        spearman === null
          ? null
          : linearRegressionY(points, { x: 'value', y: 'rating', ci: 0, clip: true, stroke: 'var(--contrast)' }),
      ],
    });
    const sentences = [
      spearman === null
        ? `There is no correlation over ${counted(n, rated)}: they are too few, or one side is constant.`
        : `Spearman ${twoDecimals(spearman)} (95% interval ${showInterval(ci, twoDecimals)}) over ${counted(n, rated)}.`,
      points.length < n && `A sample of ${points.length} is drawn.`,
      ceiling !== null && `Against these raters, a flawless metric could reach ${twoDecimals(ceiling)}.`,
    ];
    return [controls, figure, caption(sentences.filter(Boolean).join(' '))];
  };
}
