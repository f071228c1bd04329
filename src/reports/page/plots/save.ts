/** Saves a plot for print. It is drawn anew for one column of a paper, where its text is 9 points high. */

const COLUMN = { pixels: 320, points: 240 };
/** In place of the page's colours. These stay apart in grey. */
const INKS: Partial<Record<string, string>> = {
  currentColor: '#000000',
  'var(--accent)': '#1f4e9c',
  'var(--contrast)': '#d9731a',
};

export function saveSvg(draw: (width: number) => Element, fileName: string): void {
  const svg = draw(COLUMN.pixels);
  for (const title of svg.querySelectorAll('title')) title.remove();
  for (const link of svg.querySelectorAll('a')) link.replaceWith(...link.childNodes);
  for (const element of [svg, ...svg.querySelectorAll('*')]) {
    for (const name of ['fill', 'stroke']) {
      const ink = INKS[element.getAttribute(name) ?? ''];
      if (ink) element.setAttribute(name, ink);
    }
  }
  const paper = document.createElementNS(svg.namespaceURI, 'rect');
  for (const [name, value] of Object.entries({ width: '100%', height: '100%', fill: '#ffffff' }))
    paper.setAttribute(name, value);
  svg.prepend(paper);
  for (const side of ['width', 'height'])
    svg.setAttribute(side, `${(Number(svg.getAttribute(side)) * COLUMN.points) / COLUMN.pixels}pt`);

  const file = new XMLSerializer().serializeToString(svg);
  const href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(file)}`;
  Object.assign(document.createElement('a'), { href, download: `${fileName}.svg` }).click();
}
