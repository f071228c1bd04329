import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { addressOf, type State } from './address.js';
import { shortNames } from './names.js';
import { usePage } from './page.js';

const LONGEST_CHOICE = 28;
const BATCH = 20;

interface ChoiceProps {
  label: string;
  value: string;
  /** A choice is its own label unless it has one. */
  choices: readonly (string | readonly [value: string, label: string])[];
  onChoose: (value: string) => void;
}

export function Choice({ label, value, choices, onChoose }: ChoiceProps): VNode {
  const pairs = choices.map((choice) => (typeof choice === 'string' ? [choice, choice] : choice));
  const labels = shortNames(
    pairs.map(([, text]) => text),
    LONGEST_CHOICE,
  );
  // Without autocomplete="off", the browser puts back an earlier choice on Back, whatever the address says.
  return (
    <label>
      <span>{label}</span>
      <select
        aria-label={label}
        autocomplete="off"
        value={value}
        onChange={(event) => onChoose(event.currentTarget.value)}
      >
        {pairs.map(([choice], place) => (
          <option key={choice} value={choice}>
            {labels[place]}
          </option>
        ))}
      </select>
    </label>
  );
}

/** True for a click that asks for a new tab or window, which is left to the browser. */
export const opensElsewhere = (event: MouseEvent): boolean => event.ctrlKey || event.metaKey || event.shiftKey;

export function Link({ to, children }: { to: State; children: ComponentChildren }): VNode {
  const { state, go } = usePage();
  function follow(event: MouseEvent): void {
    if (opensElsewhere(event)) return;
    event.preventDefault();
    go(to);
  }
  return (
    <a href={addressOf({ ...state, ...to })} onClick={follow}>
      {children}
    </a>
  );
}

interface TableProps {
  label: string;
  headings: readonly ComponentChildren[];
  /** The first cell of each row names it. */
  rows: readonly { key: string | number; cells: readonly ComponentChildren[] }[];
}

/** Where the table is wider than the window, the column whose heading is marked as chosen is brought into view. */
export function Table({ label, headings, rows }: TableProps): VNode {
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const chosen = frame.current!.querySelector('thead .chosen')?.closest('th');
    if (chosen) frame.current!.scrollLeft = chosen.offsetLeft + chosen.offsetWidth - frame.current!.clientWidth;
  }, [usePage().metric.id]);
  return (
    <div ref={frame} class="scrolls" role="group" aria-label={label} tabIndex={0}>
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
                <bdi>{name}</bdi>
              </th>
              {cells.map((cell) => (
                <td>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface LongListProps<Row> {
  label: string;
  rows: readonly Row[];
  /** Draws so many of the first rows. */
  children: (count: number) => ComponentChildren;
}

/** Shows a batch of rows at a time. A new list starts short again, and at its top. */
export function LongList<Row>({ label, rows, children }: LongListProps<Row>): VNode {
  const [asked, ask] = useState({ rows, count: BATCH });
  const count = asked.rows === rows ? asked.count : BATCH;
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => frame.current!.scrollTo(0, 0), [rows]);
  return (
    <div ref={frame} class="long" role="group" aria-label={label} tabIndex={0}>
      <ol class="rows">{children(count)}</ol>
      {count < rows.length && (
        <button class="more" onClick={() => ask({ rows, count: count + BATCH })}>
          Show more
        </button>
      )}
    </div>
  );
}
