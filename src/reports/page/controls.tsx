import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { addressOf, changed, type State } from './address.js';
import { shortNames } from './names.js';
import { usePage } from './page.js';
import type { ListName } from './place.js';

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
    <a href={addressOf(changed(state, to))} onClick={follow}>
      {children}
    </a>
  );
}

interface LongListProps<Row> {
  name: ListName;
  label: string;
  rows: readonly Row[];
  /** Draws so many of the first rows. */
  children: (count: number) => ComponentChildren;
}

/** Shows a batch of rows at a time, and moves the focus to the first row of the next. A new list starts at its top. */
export function LongList<Row>({ name, label, rows, children }: LongListProps<Row>): VNode {
  const { state, go } = usePage();
  const count = Math.max(BATCH, Number(state[`${name}Shown`]) || 0);
  const frame = useRef<HTMLDivElement>(null);
  const lastRow = useRef<Element | null>(null);
  useLayoutEffect(() => frame.current!.scrollTo(0, 0), [rows]);
  useLayoutEffect(() => {
    const first = lastRow.current?.nextElementSibling as HTMLElement | null | undefined;
    lastRow.current = null;
    if (first) Object.assign(first, { tabIndex: -1 }).focus();
  }, [count]);
  function showMore(): void {
    lastRow.current = frame.current!.firstElementChild!.lastElementChild;
    go({ [`${name}Shown`]: String(count + BATCH) }, true);
  }
  return (
    <div ref={frame} class="long" data-name={name} role="group" aria-label={label} tabIndex={0}>
      <ol class="rows">{children(count)}</ol>
      {count < rows.length && (
        <button class="more" onClick={showMore}>
          Show more
        </button>
      )}
    </div>
  );
}
