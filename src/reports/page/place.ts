/** How far the page and its lists are scrolled, in terms that also hold in a window of another size. */
import type { State } from './address.js';

export type ListName = 'turns' | 'pairs';

const topOf = (element: Element): number => element.getBoundingClientRect().top;
/** Where the view starts, below the menu. */
const viewTop = (): number => parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);

interface List {
  field: `${ListName}Row`;
  rows: Element[];
  /** On a phone a list has no scroll bar of its own. */
  scroller: Element | Window;
  /** Where its visible part starts. */
  top: number;
}

function listsOnPage(): List[] {
  return Array.from(document.querySelectorAll<HTMLElement>('.long'), (list) => {
    const scrolls = list.scrollHeight > list.clientHeight;
    return {
      field: `${list.dataset.name as ListName}Row`,
      rows: [...list.querySelectorAll(':scope > ol > li')],
      scroller: scrolls ? list : window,
      top: scrolls ? topOf(list) : viewTop(),
    };
  });
}

export function placeInView(): State {
  const sections = [...document.querySelectorAll('section')];
  const section = scrollY > 0 ? (sections.findLast((each) => topOf(each) <= viewTop() + 1) ?? sections[0]) : undefined;
  const place: State = { at: section?.id, down: String((section && Math.round(viewTop() - topOf(section))) || '') };
  for (const { field, rows, top } of listsOnPage()) {
    const index = rows.findIndex((row) => row.getBoundingClientRect().bottom > top);
    const row = index < 0 ? 0 : index + (top - topOf(rows[index])) / rows[index].getBoundingClientRect().height;
    place[field] = row > 0 ? row.toFixed(3) : '';
  }
  return place;
}

export function scrollToPlace(state: State): void {
  const section = document.getElementById(state.at ?? '');
  scrollTo(0, section ? scrollY + topOf(section) - viewTop() + (Number(state.down) || 0) : 0);
  if (!state.down) section?.querySelector('h2')?.focus({ preventScroll: true });
  for (const { field, rows, scroller, top } of listsOnPage()) {
    const place = Number(state[field] ?? 0);
    const row = rows.at(Math.floor(place));
    if (!row || (scroller === window && !(place > 0 && section?.contains(row)))) continue;
    scroller.scrollBy(0, topOf(row) + (place % 1) * row.getBoundingClientRect().height - top);
  }
}

/** Brings into view the turn whose whole dialog was opened, and as much of its prompt as fits. */
export function scrollToTurn(id: string | undefined): void {
  const turn = document.getElementById(`turn-${id}`);
  turn?.scrollIntoView({ block: 'nearest' });
  turn?.querySelector('.reply')?.scrollIntoView({ block: 'nearest' });
}
