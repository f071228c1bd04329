/** Looks for each value of a reply, and of its tools' arguments, in the turn's sources. */
import type { Dialog, Turn } from '../../hierarchy/levels.js';
import { withoutCitations } from '../../text/citations.js';
import { blocksOf } from '../../text/markdown.js';
import { loadValueReader, type ValueReader } from '../../text/values/reader.js';
import { holds, kindOf, type Value } from '../../text/values/value.js';
import { follows } from './arithmetic.js';
import {
  findIn,
  type Held,
  lazily,
  quote,
  type Quoted,
  quoteField,
  sourceReader,
  type SourceValues,
  withDatesMeant,
} from './held-values.js';
import { leavesOf, parsed } from './records.js';
import { byDialog, type Source, sourcesOf } from './sources.js';

/** A bare number up to this, or up to the number of the reply's lines, is taken for a count or a place in a list. */
const SMALL = 4;
/** A source's amounts take part in arithmetic only if it has at most this many values, so that the turn is about them. */
const FEW_VALUES = 16;
/** How far back a turn reaches for operands: among the agent's own values, the partner's utterances, and other sources. */
const RECENT = { stated: 40, said: 3, given: 3, totals: 8 };
/** In a larger source, the turn is about this many values on each side of one that the reply states. */
const NEIGHBOURS = 2;
/** Arguments that say how much to fetch, and state nothing. */
const PAGING = /(?:^|\.)(?:limit|offset|page|(?:page|max|num|top|n)_?(?:size|results|k|n)|k|timeout)$/i;

export interface CheckedValue extends Quoted {
  /** The field and the tool, if it is in an argument. */
  readonly argument?: string;
  /** A source that holds it, the partner only if no other does; or else how it is supported. */
  readonly support: Held | 'arithmetic' | 'count' | undefined;
  /** Where the partner gave it, for an argument. */
  readonly asked?: Held;
  /** That was in this turn. */
  readonly isJustAsked?: boolean;
}

/** Gives the values of a turn's tool calls and reply. */
export type CheckValues = (turn: Turn) => readonly CheckedValue[];

export async function valueChecker(): Promise<CheckValues> {
  const reader = await loadValueReader();
  const valuesIn = sourceReader(reader);
  return byDialog((dialog) => checkDialog(dialog, reader, valuesIn));
}

/** What a dialog has brought so far, oldest first. */
interface Known {
  readonly given: SourceValues[];
  readonly said: SourceValues[];
  /** The agent's own values that were supported. */
  readonly stated: Value[];
}

function* checkDialog(
  dialog: Dialog,
  reader: ValueReader,
  valuesIn: (source: Source) => SourceValues,
): Generator<[Turn, CheckedValue[]]> {
  const known: Known = { given: [], said: [], stated: [] };
  let instructions: SourceValues | undefined;
  for (const [turn, sources] of sourcesOf(dialog)) {
    const values: CheckedValue[] = [];
    for (const source of sources) {
      // A call's arguments are checked before its result is known.
      for (const leaf of leavesOf(parsed(source.tool?.arguments)).filter(({ path }) => !PAGING.test(path))) {
        const argument = `${leaf.path || 'the argument'} of ${source.tool!.name}`;
        for (const checked of check(quoteField(leaf, reader.stated(leaf.text, leaf)), known, 1))
          values.push({
            ...checked,
            argument,
            asked: findIn(known.said, checked.value),
            isJustAsked: Boolean(findIn(known.said.slice(-1), checked.value)),
          });
      }
      const own = valuesIn(source);
      if (source.kind === 'instructions') instructions = own;
      if (source.kind === 'partner')
        known.said.push(instructions ? withDatesMeant(own, source.data as string, instructions) : own);
      else if (source.kind !== 'instructions' || !known.given.includes(own)) known.given.push(own);
    }
    const lines = turn.response.split('\n').filter((line) => line.trim()).length;
    values.push(...check(statedIn(turn.response, reader), known, Math.max(SMALL, lines)));
    known.stated.push(...values.flatMap(({ value, support }) => (support && support !== 'count' ? [value] : [])));
    yield [turn, values];
  }
}

/** The values of a reply. Its links' targets are not among its blocks. */
function statedIn(reply: string, reader: ValueReader): Quoted[] {
  const text = withoutCitations(reply);
  const targets = Array.from(text.matchAll(/\]\(((?:\w+:\/\/|mailto:)[^()\s]+)/g), ([, target]) => target);
  const blocks = blocksOf(text).map((block) => block.text.replace(/^\d\d?[.)] /gm, ''));
  return [...blocks, ...targets].flatMap((block) => quote(block, reader.stated(block)));
}

/** The values that a turn is about, besides its reply's own: the nearest first. */
function operandsOf({ given, said, stated }: Known, cited: ReadonlySet<unknown>): Value[] {
  const valuesOf = ({ held }: SourceValues): Value[] => held().map(({ value }) => value);
  const [prompt = [], ...earlier] = said.slice(-RECENT.said).reverse().map(valuesOf);
  const looked = given
    .filter(({ kind }) => kind !== 'instructions')
    .slice(-RECENT.given)
    .reverse()
    .map(valuesOf);
  const instructed = given.filter(({ kind }) => kind === 'instructions').flatMap(valuesOf);
  const neighbours = given
    .slice(-RECENT.totals)
    .reverse()
    .flatMap(({ held }) =>
      held().flatMap((each, place, all) =>
        cited.has(each) ? all.slice(Math.max(0, place - NEIGHBOURS), place + NEIGHBOURS + 1) : [],
      ),
    );
  return [
    ...prompt,
    ...neighbours.map(({ value }) => value),
    ...stated.slice(-RECENT.stated).reverse(),
    ...looked.flatMap((values) =>
      values.length <= FEW_VALUES ? values : values.filter(({ kind }) => kind === 'date'),
    ),
    ...earlier.flat(),
    ...instructed.filter((value) => value.kind === 'date' || kindOf(value) === 'money'),
  ];
}

/** A result of arithmetic can be an operand in its turn, but a value that is unsupported cannot. */
function check(stated: readonly Quoted[], known: Known, largestCount: number): CheckedValue[] {
  const isCount = (value: Value): boolean =>
    kindOf(value) === 'number' && /^\d+$/.test(value.text) && Number(value.text) <= largestCount;
  const supports = stated.map(
    ({ value }): CheckedValue['support'] =>
      findIn(known.given, value) ?? findIn(known.said, value) ?? (isCount(value) ? 'count' : undefined),
  );
  const operands = lazily(() => operandsOf(known, new Set(supports)));
  const results = lazily(() => [
    ...known.stated,
    ...known.given.slice(-RECENT.totals).flatMap(({ totals }) => totals()),
  ]);
  const isDerived = (place: number): boolean => {
    const { value } = stated[place];
    const nearest = [...stated.keys()]
      .filter((other) => supports[other])
      .sort((a, b) => Math.abs(a - place) - Math.abs(b - place));
    const own = nearest.map((other) => stated[other].value);
    return [...own, ...results()].some((result) => holds(result, value)) || follows(value, own, operands());
  };
  for (let round = 0, isGrowing = true; isGrowing && round < 3; round++) {
    isGrowing = false;
    for (const place of stated.keys()) {
      if (supports[place] || !isDerived(place)) continue;
      supports[place] = 'arithmetic';
      isGrowing = true;
    }
  }
  return stated.map((quoted, place) => ({ ...quoted, support: supports[place] }));
}
