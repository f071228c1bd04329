/** Checks the calls that an agent made to its tools against those that are expected. */
import type { Demands, ExpectedCall, ToolCall } from '../../hierarchy/call.js';

/** One way in which an expectation is broken. */
export interface Breach {
  /** Says which demand it is, in words that stay the same however the agent misses it. */
  readonly item: string;
  /** What the agent did instead. */
  readonly detail?: string;
}

const LONGEST_VALUE = 200;
const SHOWN_DIFFERENCES = 3;

/** The breaches of each demand, which are none if it holds. A tool, a call, the order and `no_other_calls` are one demand each. */
export function breachesOfCalls(expected: Demands, made: readonly ToolCall[]): Breach[][] {
  const { tool = [], calls = [], in_order: isOrdered, no_other_calls: barred } = expected;
  const successful = made.filter(({ error }) => error === undefined);
  const meantBy = assign(calls, successful);
  const others = successful.filter((_, place) => !meantBy.has(place));
  const found = new Set(meantBy.values());
  const unclaimed = [...others, ...made.filter(({ error }) => error !== undefined)];

  const demands = [
    ...tool.map((name) =>
      made.some((call) => call.name === name) ? [] : [{ item: `the tool ${name} was not called` }],
    ),
    ...calls.map((wanted, place) => (found.has(place) ? [] : [missing(wanted, unclaimed)])),
  ];
  if (isOrdered) demands.push(breachesOfOrder(calls, found, successful));
  if (barred) {
    // `tool` asks for one call, which is therefore no other call.
    const firsts = tool.map((name) => successful.find((call) => call.name === name));
    const asked = firsts.filter((first) => !calls.some(({ name }) => name === first?.name));
    const unwanted = others.filter((call) => !asked.includes(call) && (barred === true || barred.includes(call.name)));
    demands.push(unwanted.map(another));
  }
  return demands;
}

/**
 * By the place of a call that was made, that of the expected call which it meets. One call meets only one, and as many
 * are met as can be, by augmenting paths (Kuhn 1955): a loose expectation must not take the call that a strict one needs.
 */
function assign(expected: readonly ExpectedCall[], made: readonly ToolCall[]): Map<number, number> {
  const meantBy = new Map<number, number>();
  function claim(wanted: number, tried: Set<number>): boolean {
    return made.some((call, place) => {
      if (tried.has(place) || !meets(call, expected[wanted])) return false;
      const rival = meantBy.get(place);
      if (rival !== undefined && !claim(rival, tried.add(place))) return false;
      meantBy.set(place, wanted);
      return true;
    });
  }
  for (const wanted of expected.keys()) claim(wanted, new Set());
  return meantBy;
}

const meets = (call: ToolCall, wanted: ExpectedCall): boolean =>
  call.name === wanted.name && differencesOf(call, wanted).length === 0;

const differencesOf = (call: ToolCall, wanted: ExpectedCall): string[] =>
  wanted.arguments ? differences(call.arguments ?? {}, wanted.arguments, '') : [];

/** An object may have more keys than are wanted, while a list has to have the wanted items and no others. */
function differences(given: unknown, wanted: unknown, path: string): string[] {
  if (Array.isArray(wanted) && Array.isArray(given)) {
    if (given.length !== wanted.length) return [`the length of ${path} is ${given.length}, not ${wanted.length}`];
    return wanted.flatMap((item, place) => differences(given[place], item, `${path}[${place}]`));
  }
  if (isRecord(wanted) && isRecord(given)) {
    return Object.entries(wanted).flatMap(([name, value]) => {
      const inner = path ? `${path}.${name}` : name;
      return Object.hasOwn(given, name) ? differences(given[name], value, inner) : [`${inner} is missing`];
    });
  }
  return given === wanted ? [] : [`${path || 'what it got'} is ${shown(given)}, not ${shown(wanted)}`];
}

function missing(wanted: ExpectedCall, unclaimed: readonly ToolCall[]): Breach {
  const item = `${describe(wanted, JSON.stringify)} was not called`;
  const nearest = unclaimed
    .filter(({ name }) => name === wanted.name)
    .map((call) => ({ call, found: differencesOf(call, wanted) }))
    .sort((a, b) => a.found.length - b.found.length)
    .at(0);
  if (!nearest) {
    const names = [...new Set(unclaimed.map(({ name }) => name))];
    return { item, detail: names.length > 0 ? `it called ${names.join(', ')}` : undefined };
  }
  const { call, found } = nearest;
  const more = found.length - SHOWN_DIFFERENCES;
  const reasons = [
    ...found.slice(0, SHOWN_DIFFERENCES),
    ...(more > 0 ? [`${more} more differ`] : []),
    ...(call.error === undefined ? [] : [`it failed with ${shown(call.error)}`]),
  ];
  return { item, detail: `the nearest call is ${describe(call)}, where ${reasons.join(', and ')}` };
}

/** The calls to one tool are counted, so that a known one hides no further one. */
function another({ name, arguments: given }: ToolCall, place: number, unwanted: readonly ToolCall[]): Breach {
  const count = unwanted.slice(0, place + 1).filter((call) => call.name === name).length;
  const detail = given === undefined ? undefined : `its arguments are ${shown(given)}`;
  return {
    item: count === 1 ? `there is another call to ${name}` : `there are ${count} other calls to ${name}`,
    detail,
  };
}

/** A call that is missing is a breach of its own, so only the order of the others counts here. */
function breachesOfOrder(expected: readonly ExpectedCall[], found: Set<number>, made: readonly ToolCall[]): Breach[] {
  const wanted = expected.filter((_, place) => found.has(place));
  let next = 0;
  for (const call of made) if (next < wanted.length && meets(call, wanted[next])) next++;
  if (next === wanted.length) return [];
  return [{ item: 'the calls are out of order', detail: `it called ${made.map(({ name }) => name).join(', then ')}` }];
}

function describe(call: ToolCall, show = shown): string {
  return call.arguments === undefined ? call.name : `${call.name} ${show(call.arguments)}`;
}

/** A long value is left out whole, since personal data that is cut in two could not be recognised and masked. */
function shown(value: unknown): string {
  const json = JSON.stringify(value);
  return json.length > LONGEST_VALUE ? '(…)' : json;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
