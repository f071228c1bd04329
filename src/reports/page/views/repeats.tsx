import type { VNode } from 'preact';
import { toTurns } from '../address.js';
import { Link } from '../controls.js';
import { showScore } from '../numbers.js';
import { usePage } from '../page.js';
import { Table } from '../table.js';
import { rankedSystems } from './leaderboard.js';

/** pass^k of the systems whose agents repeat the same dialogs, and the dialogs that pass only sometimes. */
export function Repeats(): VNode {
  const page = usePage();
  const all = rankedSystems(page).flatMap(({ name, repeats = [] }) => repeats.map((each) => ({ name, ...each })));
  const places = [...Array<number>(Math.max(...all.map(({ chances }) => chances.length))).keys()];
  const rows = all.map(({ name, metric, dialogs, chances }, key) => ({
    key,
    cells: [
      `${metric} of ${name}`,
      dialogs.toLocaleString('en'),
      ...places.map((place) => (place < chances.length ? showScore(chances[place]) : '')),
    ],
  }));
  return (
    <>
      <Table
        label="pass^k"
        headings={['Metric', 'Dialogs', ...places.map((place) => `pass^${place + 1}`)]}
        rows={rows}
      />
      <p class="caption">
        pass^k is the chance that k repeats of a dialog all pass. A dialog passes if no turn is a fault or, in a metric
        without faults, if every value is 1.
      </p>
      {all
        .filter(({ flaky }) => flaky.length > 0)
        .map(({ name, metric, chances, flaky }) => (
          <p class="caption">
            These dialogs of <bdi>{name}</bdi> pass {metric} only sometimes:{' '}
            {flaky.map(({ dialog, passes }, place) => [
              <Link to={toTurns({ metric, system: name, dialog, list: 'dialogs' })}>{dialog}</Link>,
              ` (${passes} of ${chances.length})${place < flaky.length - 1 ? ', ' : '.'}`,
            ])}
          </p>
        ))}
    </>
  );
}
