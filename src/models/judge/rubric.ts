import { readdirSync, readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { InputError } from '../../errors.js';
import { packagePath } from '../../package.js';
import { suggest } from '../../suggest.js';

const NEEDS = ['prompt', 'knowledge', 'instructions', 'past_responses'] as const;

/** One question, for the judge or for people. */
export interface Rubric {
  readonly question: string;
  /** What each point means. A point is one digit, so that it is one token to every model. */
  readonly scale: Readonly<Record<string, string>>;
  readonly level: 'turn' | 'dialog';
  readonly direction: 'higher' | 'lower' | 'none';
  /** What a turn or a dialog has to hold for the question to make sense. */
  readonly needs: readonly (typeof NEEDS)[number][];
}

const isText = (value: unknown): boolean => typeof value === 'string' && value.trim() !== '';
const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const isOneOf = (choices: readonly unknown[]) => (value: unknown) => choices.includes(value);

/** What each field of a rubric has to be. */
const FIELDS: Record<keyof Rubric, [expected: string, holds: (value: unknown) => boolean]> = {
  question: ['a text', isText],
  scale: [
    'two or more points from 0 to 9, each with its meaning, as in {"1": "Breaks it", "2": "Keeps to it"}',
    (scale) =>
      isRecord(scale) &&
      Object.keys(scale).length > 1 &&
      Object.entries(scale).every(([point, meaning]) => /^\d$/.test(point) && isText(meaning)),
  ],
  level: ['turn or dialog', isOneOf(['turn', 'dialog'])],
  direction: ['higher, lower or none', isOneOf(['higher', 'lower', 'none'])],
  needs: [`a list of any of ${NEEDS.join(', ')}`, (needs) => Array.isArray(needs) && needs.every(isOneOf(NEEDS))],
};

/** Checks the JSON of a rubric's file, and fills in its defaults. */
export function rubricOf(json: unknown, file: string): Rubric {
  if (!isRecord(json)) throw new InputError('a rubric is one JSON object, with a "question" and a "scale"', { file });
  const names = Object.keys(FIELDS);
  const unknown = Object.keys(json).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    const remedy = suggest(unknown, names, `it may have ${names.join(', ')}`);
    throw new InputError(`a rubric has no field "${unknown}" (${remedy})`, { file });
  }
  const rubric: Record<string, unknown> = { level: 'turn', direction: 'higher', needs: [], ...json };
  for (const [name, [expected, holds]] of Object.entries(FIELDS)) {
    if (holds(rubric[name])) continue;
    const found = name in rubric ? `not ${inspect(rubric[name], { breakLength: Infinity })}` : 'but is missing';
    throw new InputError(`a rubric's "${name}" must be ${expected}, ${found}`, { file });
  }
  return rubric as unknown as Rubric;
}

/** From the lowest to the highest. */
export const pointsOf = ({ scale }: Rubric): number[] => Object.keys(scale).map(Number);

/** The rubrics that come with dialeval, by name. */
export function shippedRubrics(): [name: string, rubric: Rubric][] {
  return readdirSync(packagePath('rubrics'))
    .filter((file) => file.endsWith('.json'))
    .sort()
    .map((file) => {
      const path = packagePath(`rubrics/${file}`);
      return [file.replace('.json', ''), rubricOf(JSON.parse(readFileSync(path, 'utf8')), path)];
    });
}
