import type { Interval, Score } from '../../analysis/report/data.js';

export type Child = Node | string | false | undefined;

/** Strings become text nodes. Nothing on the page is parsed as HTML, so users' text stays text. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  fill(made, ...children);
  return made;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

export function button(className: string, label: string, onClick: () => void): HTMLButtonElement {
  const made = element('button', className, label);
  made.addEventListener('click', onClick);
  return made;
}

export function select(choices: readonly string[], onChange: () => void): HTMLSelectElement {
  const made = element('select', '');
  for (const choice of choices) made.add(new Option(choice));
  made.addEventListener('change', onChange);
  return made;
}

export function labelled(label: string, control: HTMLElement): HTMLLabelElement {
  control.ariaLabel = label;
  return element('label', '', element('span', '', label), control);
}

/** The first cell of each row names it. */
export function table(headings: readonly Child[], rows: readonly Child[][]): HTMLElement {
  const head = element('tr', '', ...headings.map((heading) => element('th', '', heading)));
  const body = rows.map((cells) =>
    element('tr', '', ...cells.map((cell, place) => element(place ? 'td' : 'th', '', cell))),
  );
  return element('div', 'scrolls', element('table', '', element('thead', '', head), element('tbody', '', ...body)));
}

export const caption = (text: string): HTMLElement => element('p', 'caption', text);

export function showScore(score: Score): string {
  if (score === null) return 'n/a';
  const size = Math.abs(score);
  if (size > 0 && size < 0.0005) return score.toPrecision(2);
  return score.toFixed(size >= 1000 ? 0 : size >= 10 ? 2 : size >= 1 ? 3 : 4);
}

export const showInterval = (ci: Interval, show = showScore): string => (ci ? ci.map(show).join(' to ') : '');

export const twoDecimals = (score: Score): string => score?.toFixed(2).replace('-0.00', '0.00') ?? 'n/a';

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
