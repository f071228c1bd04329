import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Score } from '../../../analysis/report/data.js';
import { Choice, Link, LongList } from '../controls.js';
import { toTurns } from '../address.js';
import type { Detail, System, Turn } from '../detail.js';
import { counted, showChange } from '../numbers.js';
import { type ChosenMetric, type Page, sortedBy, times, useDetail, usePage } from '../page.js';
import { Context, References, Reply } from '../text/turn.js';
import { TypedSwitch } from '../text/words.js';

interface Pair {
  left: Turn;
  right: Turn;
  /** The right one's value minus the left one's. */
  change: Score;
}

/** Two systems' replies to each prompt that both answered. With a baseline, the old one is at the left. */
export function SideBySide(): VNode {
  const page = usePage();
  const { state, go, metric } = page;
  const detail = useDetail();
  const [left, right] = sidesOf(page, detail);
  const gap = state.gap ?? (left.baselineOf === undefined ? 'largest' : 'worse');
  const pairs = useMemo(() => sortedPairs(pairsOf(left, right, metric), gap, metric), [left, right, gap, metric.id]);

  const names = detail.systems.map(({ name }) => name);
  const [worse, better] = metric.direction === 'none' ? ['lower', 'higher'] : ['worse', 'better'];
  const [fell, rose] = [-1, 1].map((way) => pairs.filter(({ change }) => way * metric.sign * (change ?? 0) > 0).length);
  const baselineOf = (name: string): string | undefined => detail.systems.find((old) => old.baselineOf === name)?.name;
  return (
    <>
      <div class="controls">
        <Choice
          label="Left"
          value={left.name}
          choices={names}
          onChoose={(name) => go({ left: name, right: right.name })}
        />
        <Choice
          label="Right"
          value={right.name}
          choices={names}
          onChoose={(name) => go({ left: baselineOf(name) ?? left.name, right: name })}
        />
        <Choice
          label="First"
          value={gap}
          choices={[
            ['largest', 'The largest differences'],
            ['worse', `Where the right is ${worse}`],
            ['better', `Where the right is ${better}`],
          ]}
          onChoose={(chosen) => go({ gap: chosen })}
        />
        <TypedSwitch />
      </div>
      <p class="caption" role="status">
        {pairs.length === 0
          ? 'No turns of these two can be paired. Give the rows ids, or make the page with --pair-by order if both have the same rows.'
          : `${counted(pairs.length, 'turn')} of both${detail.isSample ? ', in a sample of the run' : ''}. In ${metric.id}, the right is ${worse} in ${fell} and ${better} in ${rose}. The words that differ are marked.`}
      </p>
      <LongList label="The list of paired turns" rows={pairs}>
        {(count) => pairs.slice(0, count).map((pair) => <Row key={`${pair.left.id} ${pair.right.id}`} {...pair} />)}
      </LongList>
    </>
  );
}

/** By default the first system that did not pass this metric's check beside its baseline, or else the first two. */
function sidesOf({ summary, state, metric }: Page, { systems }: Detail): [System, System] {
  const named = (name: string | undefined): System | undefined => systems.find((system) => system.name === name);
  const olds = systems.filter(({ baselineOf }) => baselineOf !== undefined);
  const checked = state.right ?? summary.verdict?.checks.find((check) => check.metric === metric.id)?.system;
  const old = olds.find(({ baselineOf }) => baselineOf === checked) ?? olds.at(0);
  return [named(state.left) ?? old ?? systems[0], named(state.right) ?? named(old?.baselineOf) ?? systems[1]];
}

function pairsOf(leftSystem: System, rightSystem: System, { place }: ChosenMetric): Pair[] {
  const byItem = new Map(leftSystem.turns.map((turn) => [turn.item, turn]));
  return rightSystem.turns.flatMap((right) => {
    const left = byItem.get(right.item);
    if (!left || right.item === undefined) return [];
    const [from, to] = [left.scores[place], right.scores[place]];
    return { left, right, change: from === null || to === null ? null : to - from };
  });
}

function sortedPairs(pairs: readonly Pair[], gap: string, { sign }: ChosenMetric): Pair[] {
  const changedFirst = sortedBy(pairs, ({ left, right }) => Number(left.response === right.response));
  return sortedBy(changedFirst, ({ change }) =>
    times(gap === 'worse' ? sign : gap === 'better' ? -sign : -Math.sign(change ?? 0), change),
  );
}

function Row({ left, right, change }: Pair): VNode {
  const { texts } = useDetail();
  const { dialog, id, number } = right;
  const { name } = dialog.system;
  // Where each system had a dialog of its own, the same turn may answer different words.
  const sharesPrompt = left.before.at(-1)?.[0] === right.before.at(-1)?.[0];
  return (
    <li>
      <div class="row-head">
        <b class="score">{showChange(change)}</b>
        <bdi class="name">
          dialog {dialog.name} · turn {number}
        </bdi>
        <Link to={toTurns({ system: name, only: String(id), open: String(id) })}>Whole dialog</Link>
      </div>
      {sharesPrompt && <Context turn={right} isBrief />}
      <div class="pair">
        <div>
          {!sharesPrompt && <Context turn={left} isBrief />}
          <Reply turn={left} label={left.dialog.system.name} newer={texts[right.response]} />
        </div>
        <div>
          {!sharesPrompt && <Context turn={right} isBrief />}
          <Reply turn={right} label={name} older={texts[left.response]} />
        </div>
      </div>
      <References turn={right} />
    </li>
  );
}
