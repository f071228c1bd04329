import { InputError } from '../../errors.js';
import type { Direction, Resources } from '../metric.js';
import { choiceOption } from '../options.js';
import { LINEAR, LINEAR_SCORE, type LinearOptions } from './linear.js';
import { chooseCategory, linearModel, ownFile } from './resources.js';
import { defineFormula, type Formula } from './word-metric.js';

function pathOf(name: string, { lexicon = [] }: Resources): string {
  const paths = new Set(
    lexicon.filter((pair) => pair.startsWith(`${name}=`)).map((pair) => pair.slice(name.length + 1)),
  );
  if (paths.size > 1)
    throw new InputError(`--lexicon gives ${paths.size} files the name ${name}: name each differently`);
  const [path] = paths;
  if (!path) throw new InputError(`lexicon.${name} needs its file: add --lexicon ${name}=FILE`);
  return path;
}

/** `lexicon.NAME`: one category of a user's lexicon, as weight times count over the words, plus any intercept. */
export function ownLexicon(id: string): Formula {
  const name = id.slice('lexicon.'.length);
  return defineFormula<LinearOptions & { direction: Direction }>({
    id,
    version: 1,
    description: `The score of the agent's words under your lexicon ${name}`,
    ...LINEAR_SCORE,
    direction: ({ direction }) => direction,
    options: { direction: choiceOption('Which way is better', ['none', 'higher', 'lower']), ...LINEAR },
    isEnglish: false,
    async resource({ category, topics }, environment) {
      const file = await ownFile(environment, pathOf(name, environment.resources));
      return linearModel(
        file,
        chooseCategory(file, id, category),
        topics ? await ownFile(environment, topics) : undefined,
      );
    },
  });
}
