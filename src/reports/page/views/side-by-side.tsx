import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { Choice, Link, LongList } from '../controls.js';
import { toDialog } from '../address.js';
import type { System } from '../detail.js';
import { counted, showChange, showScore } from '../numbers.js';
import { type Page, useDetail, usePage } from '../page.js';
import { Context, References, Reply } from '../text/turn.js';
import { Key, TypedSwitch } from '../text/words.js';
import { checkOf, type Pair, pairsOf, sidesOf, sortedPairs } from './pairs.js';

/** Two systems' replies to each prompt that both answered. With a baseline, the old one is at the left. */
export function SideBySide(): VNode {
  const page = usePage();
  const { state, go, metric } = page;
  const detail = useDetail();
  const check = checkOf(page);
  const [left, right] = sidesOf(page, detail, check);
  const gap = state.gap ?? (left.baselineOf === undefined ? 'largest' : 'worse');
  const pairs = useMemo(
    () => sortedPairs(pairsOf(left, right, metric), gap, page, check),
    [left, right, gap, check, metric.id],
  );

  const names = detail.systems.map(({ name }) => name);
  const [worse, better] = wordsFor(page);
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
            ...(right.turns.some(({ call }) => call) ? [['calls', 'Where the calls differ'] as const] : []),
          ]}
          onChoose={(chosen) => go({ gap: chosen })}
        />
        <TypedSwitch />
      </div>
      <p class="caption" role="status">
        {check &&
          gap === 'worse' &&
          check.turns.length > 0 &&
          `The turns that the check of ${check.name} cites come first. `}
        {describePairs(pairs, left, right, page)}
      </p>
      <Key />
      <LongList name="pairs" label="The list of paired turns" rows={pairs}>
        {(count) => pairs.slice(0, count).map((pair) => <Row key={`${pair.left?.id} ${pair.right?.id}`} {...pair} />)}
      </LongList>
    </>
  );
}

const wordsFor = ({ metric }: Page): string[] =>
  metric.direction === 'none' ? ['lower', 'higher'] : ['worse', 'better'];

function describePairs(pairs: readonly Pair[], left: System, right: System, page: Page): string {
  const { metric, detail } = page;
  const count = (wanted: Pair['kind']): number => pairs.filter(({ kind }) => kind === wanted).length;
  const [paired, most] = [count('paired') + count('lost'), Math.max(left.turns.length, right.turns.length)];
  const [fell, rose] = [-1, 1].map((way) => pairs.filter(({ change }) => way * metric.sign * (change ?? 0) > 0).length);
  const gained = pairs.filter(
    (pair) => pair.left?.scores[metric.place] === null && (pair.right?.scores[metric.place] ?? null) !== null,
  );
  const [worse, better] = wordsFor(page);
  const others = Object.entries({
    'without a value at the right': count('lost'),
    'without a value at the left': gained.length,
    'that the baseline lacks': count('new'),
    'that the new run lacks': count('missing'),
  }).flatMap(([what, turns]) => (turns > 0 ? `${counted(turns, 'turn')} ${what}` : []));
  const sample = detail!.isSample ? ', in a sample of the run' : '';
  return [
    paired === most && `${counted(paired, 'turn')} of both${sample}.`,
    paired < most &&
      `${paired > 0 ? `Only ${paired.toLocaleString('en')}` : 'None'} of ${counted(most, 'turn')} can be paired${sample}.`,
    paired < most / 2 && 'Give the rows ids, or make the page with --pair-by order if both have the same rows.',
    others.length > 0 && `The list has ${others.join(', and ')}.`,
    (fell + rose > 0 || (paired > 0 && others.length === 0)) &&
      `In ${metric.id}, the right is ${worse} in ${fell} and ${better} in ${rose}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function Row({ left, right, change, kind }: Pair): VNode {
  const { place } = usePage().metric;
  const turn = (right ?? left)!;
  // Where each system had a dialog of its own, the same turn may answer different words.
  const sharesPrompt = !left || !right || left.before.at(-1)?.[0] === right.before.at(-1)?.[0];
  const values = [left, right].flatMap((side) => (side ? showScore(side.scores[place]) : [])).join(' → ');
  return (
    <li>
      <div class="row-head">
        <b class="score">{change === null ? values : showChange(change)}</b>
        <bdi class="name">
          dialog {turn.dialog.name} · turn {turn.number}
          {(kind === 'new' || kind === 'missing') && ` · ${kind}`}
        </bdi>
        <Link to={toDialog(turn)}>Whole dialog</Link>
      </div>
      {sharesPrompt && <Context turn={turn} isBrief />}
      <div class="pair">
        {[left, right].map(
          (side, isRight) =>
            side && (
              <div>
                {!sharesPrompt && <Context turn={side} isBrief />}
                <Reply
                  turn={side}
                  label={side.dialog.system.name}
                  {...(isRight ? { older: left } : { newer: right })}
                />
              </div>
            ),
        )}
      </div>
      <References turn={turn} />
    </li>
  );
}
