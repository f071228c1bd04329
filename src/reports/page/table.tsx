import { type ComponentChildren, h, type VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { counted } from './numbers.js';
import { usePage } from './page.js';

/** The least width in pixels that the other columns need for the first to stay in place. */
const ROOM = 130;

interface WideProps {
  label: string;
  /** Keeps the first column in view. */
  hasNames?: boolean;
  /** When it changes, the column whose heading is marked as chosen is brought into view. */
  chosen?: string;
  children: ComponentChildren;
}

/**
 * The frame of a table that may be wider than its place. It says how many columns are out of view, and blanks those that
 * an edge cuts, since the rest of "2,321" would read as "321".
 */
export function Wide({ label, hasNames, chosen, children }: WideProps): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const [[before, after], setHidden] = useState<number[]>([0, 0]);

  function columnsOf(): { headings: HTMLElement[]; left: number; right: number } {
    const headings = [...frame.current!.querySelectorAll<HTMLElement>('thead th')];
    const { left, right, width } = frame.current!.getBoundingClientRect();
    const isPinned = Boolean(hasNames) && width - headings[0].offsetWidth >= ROOM;
    frame.current!.classList.toggle('pinned', isPinned);
    return { left: left + (isPinned ? headings.shift()!.offsetWidth : 0), right, headings };
  }
  function measure(): void {
    const { headings, left, right } = columnsOf();
    const hidden = [0, 0];
    for (const heading of headings) {
      const box = heading.getBoundingClientRect();
      // An edge may cut into a cell's padding.
      const [isBefore, isAfter] = [box.left < left - 4, box.right > right + 4];
      const fillsView = box.width > right - left && box.left < right - 4 && box.right > left + 4;
      if (isBefore) hidden[0]++;
      if (isAfter) hidden[1]++;
      const column = (heading as HTMLTableCellElement).cellIndex;
      for (const { cells } of frame.current!.querySelectorAll('tr'))
        cells[column].classList.toggle('cut', (isBefore || isAfter) && !fillsView);
    }
    setHidden((old) => (old.join() === hidden.join() ? old : hidden));
  }
  function show(heading: Element | null | undefined): void {
    const { left, right } = columnsOf();
    const box = heading?.getBoundingClientRect();
    if (box) frame.current!.scrollLeft += box.left < left ? box.left - left : Math.max(0, box.right - right);
    measure();
  }

  useLayoutEffect(() => show(frame.current!.querySelector('thead .chosen')?.closest('th')), [chosen]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => requestAnimationFrame(() => frame.current && measure()));
    for (const element of [frame.current!, frame.current!.firstElementChild!]) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return (
    <>
      {before + after > 0 && (
        <div class="beyond">
          <button class="link" disabled={before === 0} onClick={() => show(columnsOf().headings[before - 1])}>
            ← {counted(before, 'more column')}
          </button>
          <button class="link" disabled={after === 0} onClick={() => show(columnsOf().headings.at(-after))}>
            {counted(after, 'more column')} →
          </button>
        </div>
      )}
      <div ref={frame} class="scrolls" role="group" aria-label={label} tabIndex={0} onScroll={measure}>
        {children}
      </div>
    </>
  );
}

/** A name that may wrap between the parts of a path or a gate, so that no word or number has to be broken. */
export function wrapping(name: string): ComponentChildren {
  return name.split(/(?<=[/_:])|(?=[<>])/).map((part) => [part, h('wbr', null)]);
}

interface TableProps {
  label: string;
  headings: readonly ComponentChildren[];
  /** The first cell of each row names it. */
  rows: readonly { key: string | number; cells: readonly ComponentChildren[] }[];
}

export function Table({ label, headings, rows }: TableProps): VNode {
  return (
    <Wide label={label} hasNames chosen={usePage().metric.id}>
      <table>
        <thead>
          <tr>
            {headings.map((heading) => (
              <th scope="col">{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ key, cells: [name, ...cells] }) => (
            <tr key={key}>
              <th scope="row">
                <bdi>{typeof name === 'string' ? wrapping(name) : name}</bdi>
              </th>
              {cells.map((cell) => (
                <td>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Wide>
  );
}
