import { axisFy, plot, rectY, ruleY } from '@observablehq/plot';
import { caption, counted } from './dom.js';
import { nameAxis, PLOT_STYLE, type Page, type View } from './view.js';

export function distributionView(page: Page): View {
  return (width) => {
    const { systems, metrics } = page.data;
    const { id, bins } = metrics[page.metric];
    if (!bins) return [caption(`Single turns have no value for ${id}.`)];
    const bars = systems.flatMap(({ standings }, place) => {
      const { histogram } = standings[page.metric];
      const total = histogram.reduce((sum, count) => sum + count, 0);
      return histogram.map((count, bin) => ({
        place,
        from: bins.start + bin * bins.width,
        to: bins.start + (bin + 1) * bins.width,
        share: count / total,
        title: counted(count, 'turn'),
      }));
    });
    const names = nameAxis(
      systems.map(({ name }) => name),
      width,
      axisFy,
    );
    const figure = plot({
      width,
      height: 50 + Math.max(44, 290 / systems.length) * systems.length,
      marginLeft: names.margin,
      marginBottom: 40,
      marginTop: 6,
      style: PLOT_STYLE,
      ariaLabel: `Histograms of ${id} over each system's turns`,
      x: { label: id, labelArrow: 'none', labelAnchor: 'center', labelOffset: 34 },
      y: { axis: null },
      fy: { domain: [...systems.keys()], padding: 0.15 },
      marks: [
        names.mark,
        rectY(bars, {
          fy: 'place',
          x1: 'from',
          x2: 'to',
          y: 'share',
          title: 'title',
          fill: 'var(--accent)',
          insetRight: 1,
        }),
        ruleY([0], { strokeOpacity: 0.25 }),
      ],
    });
    return [
      figure,
      caption("The share of each system's turns at each value. The outer bars include the outliers beyond them."),
    ];
  };
}
