import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../errors.js';
import { digestOf, itemsOf, pairItem } from '../../hierarchy/items.js';
import type { Turn } from '../../hierarchy/levels.js';
import { materialOf } from '../../metrics/judge/material.js';
import { pointsOf, type Rubric } from '../../models/judge/rubric.js';
import type { Observer } from '../../observer.js';
import { quoted } from '../../readers/fields/names.js';
import { SIGNIFICANCE } from '../../stats/holm.js';
import { detectableRating, detectableWinShare } from '../../stats/power.js';
import { seededRandom, shuffledIndices } from '../../stats/random.js';
import type { PairBy } from '../significance/pairing.js';
import { type Draw, drawItems } from './draw.js';
import type { Form, Passage, Question, Task } from './form.js';
import { noteGiveaways } from './giveaways.js';

export interface StudyDesign {
  rubrics: ReadonlyMap<string, Rubric>;
  items: number;
  raters: number;
  pairwise?: boolean;
  /** The systems to rate, if not all. */
  systems?: readonly string[];
  pairBy: PairBy;
  seed: number;
}

export interface Study {
  systems: string[];
  items: number;
  raters: number;
  /** The replies, or pairs of replies, that each rater is shown. */
  tasks: number;
  pairwise: boolean;
  seed: number;
  /**
   * For each rubric, what a test between two systems finds four times in five: a difference in points, or in a pairwise
   * study, a share of the items won. It is `null` where the study is too small to find any.
   */
  detectable: { rubric: string; difference: number | null }[];
}

export interface RateResult extends Study {
  schema: 1;
  files: string[];
  notes: string[];
  /** Rows left out under `--skip-invalid`. */
  skipped: number;
}

/** Draws the items, and makes each rater's form. */
export function designStudy(
  turns: readonly Turn[],
  design: StudyDesign,
  observer: Observer,
): { study: Study; forms: Form[] } {
  const { rubrics, raters, pairwise = false, pairBy, seed } = design;
  const draw: Draw = { ...commonGroundOf(rubrics), items: design.items, pairBy };
  const random = seededRandom(seed);
  const chosen = turns.filter((turn) => !design.systems?.length || design.systems.includes(systemOf(turn)));
  const items = drawItems(chosen, draw, random, observer);
  const systems = items[0].map(systemOf);
  if (pairwise && systems.length < 2)
    throw new InputError(`--pairwise needs two systems, but there is only ${quoted(systems)}`);
  noteGiveaways(items.flat(), observer);

  const names = itemsOf(turns);
  function taskOf(shown: readonly Turn[]): Task {
    const sides = shown.map((turn) => passagesOf(turn, draw));
    const isOwn = (passage: Passage, place: number): boolean =>
      passage.kind === 'reply' || !sides.every((side) => isDeepStrictEqual(side[place], passage));
    const shared = sides[0].findIndex(isOwn);
    return {
      item: pairItem(shown.map((turn) => names.get(draw.level === 'turn' ? turn : turn.dialog)!)),
      context: sides[0].slice(0, shared),
      sides: sides.map((side) => side.slice(shared)),
    };
  }
  const pairs = systems.flatMap((_, first) => systems.slice(first + 1).map((__, gap) => [first, first + 1 + gap]));
  const groups = pairwise ? pairs : systems.map((_, place) => [place]);
  const questions = Array.from(rubrics, ([name, rubric]) => (pairwise ? choiceOf : scaleOf)(name, rubric));
  const forms = Array.from({ length: raters }, (_, rater): Form => {
    // The sides swap from one item to the next, and from one rater to the next.
    const ordered = items.flatMap((item, place) =>
      groups.map((group, at) =>
        taskOf(((place + at + rater) % 2 ? group.toReversed() : group).map((system) => item[system])),
      ),
    );
    const tasks = Array.from(shuffledIndices(ordered.length, random), (place) => ordered[place]);
    return { id: digestOf([rater, questions, tasks]), rater: `rater-${rater + 1}`, questions, tasks };
  });

  const level = SIGNIFICANCE / Math.max(1, pairs.length);
  const dialogs = new Set(items.map(([turn]) => turn.dialog)).size;
  const detectable = Array.from(rubrics, ([name, rubric]) => {
    const range = Math.max(...pointsOf(rubric)) - Math.min(...pointsOf(rubric));
    const difference = pairwise
      ? detectableWinShare(items.length, level)
      : detectableRating(dialogs, raters, range, level);
    return { rubric: name, difference };
  });
  return {
    study: { systems, items: items.length, raters, tasks: forms[0].tasks.length, pairwise, seed, detectable },
    forms,
  };
}

const systemOf = (turn: Turn): string => turn.dialog.agent.system.name;

function commonGroundOf(rubrics: StudyDesign['rubrics']): Pick<Rubric, 'level' | 'needs'> {
  const at = (level: Rubric['level']): string[] =>
    [...rubrics.keys()].filter((name) => rubrics.get(name)!.level === level);
  if (at('turn').length > 0 && at('dialog').length > 0) {
    throw new InputError(
      `a study rates either single replies, as ${quoted(at('turn'))} does, or whole dialogs, as ${quoted(at('dialog'))} does (make a study for each)`,
    );
  }
  return {
    level: at('turn').length > 0 ? 'turn' : 'dialog',
    needs: [...rubrics.values()].flatMap(({ needs }) => needs),
  };
}

/** Instructions and knowledge could give a system away, so they are shown only where a rubric asks about them. */
function passagesOf(turn: Turn, draw: Draw): Passage[] {
  const { instructions, knowledge, pastResponses = [], conversation, reply } = materialOf(turn, draw);
  const background = (need: Rubric['needs'][number], label: string, texts: readonly string[]): Passage[] =>
    draw.needs.includes(need) ? texts.map((text) => ({ kind: 'reference', label, text })) : [];
  return [
    ...background('instructions', 'Instructions', instructions),
    ...background('knowledge', 'Knowledge', knowledge),
    ...background('past_responses', 'Past response', pastResponses),
    ...conversation.map(({ speaker, text }): Passage => ({
      kind: speaker === 'agent' && reply === undefined ? 'reply' : 'context',
      label: speaker === 'agent' ? 'Assistant' : 'User',
      text,
    })),
    ...(reply === undefined ? [] : [{ kind: 'reply', label: 'Reply', text: reply } as const]),
  ];
}

function scaleOf(name: string, { question, scale }: Rubric): Question {
  const choices = Object.entries(scale).map(([point, meaning]) => ({ key: point, value: point, meaning }));
  return { column: `rating.${name}`, text: question, choices };
}

/** The better reply is the one nearer to the good end of the scale. */
function choiceOf(name: string, { question, scale, direction }: Rubric): Question {
  const best = Object.values(scale).at(direction === 'lower' ? 0 : -1)!;
  return {
    column: `winner.${name}`,
    text: `${question} Choose the one that comes nearer to this: “${best}”.`,
    choices: [
      { key: '1', value: 'a', meaning: 'A is better' },
      { key: '2', value: 'b', meaning: 'B is better' },
      { key: '3', value: 'tie', meaning: 'Neither is better' },
    ],
  };
}
