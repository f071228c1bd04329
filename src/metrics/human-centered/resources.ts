import { InputError } from '../../errors.js';
import type { SignatureFields } from '../../models/signal.js';
import { readLexicon, type LexiconFile } from '../../text/lexicon-files.js';
import { PLUTCHIK } from '../../text/lexicon-formats.js';
import { Lexicon, normalTerm, type Entry } from '../../text/lexicon.js';
import { shippedClasses, shippedTable } from '../../text/shipped-lexicons.js';
import type { Environment } from '../metric.js';

export type LexiconEnvironment = Pick<Environment, 'resources' | 'shared'>;

/** A lexicon that is ready for a metric. */
export interface Resource {
  readonly lexicon: Lexicon;
  /** Names each file by its digest, in place of any option that holds its path. */
  readonly signature: SignatureFields;
  readonly notes: readonly string[];
}

/** The nine classes of Ireland et al. (2011), each with the names that the editions of LIWC give it. */
const CLASSES = {
  personal_pronouns: ['ppron'],
  impersonal_pronouns: ['ipron'],
  articles: ['article'],
  conjunctions: ['conj'],
  prepositions: ['prep', 'preps'],
  auxiliary_verbs: ['auxverb'],
  adverbs: ['adverb'],
  negations: ['negate'],
  quantifiers: ['quant', 'quantity'],
};

export function ownFile(environment: LexiconEnvironment, path: string): Promise<LexiconFile> {
  return environment.shared(`lexicon file ${path}`, () => readLexicon(path));
}

export function emotions(environment: LexiconEnvironment): Promise<Resource> {
  return environment.shared('emotion lexicon', async () => {
    const own = environment.resources.emotionLexicon;
    const file = own === undefined ? shippedTable('emotions.csv', PLUTCHIK) : await ownFile(environment, own);
    requireCategories(file, 'an emotion lexicon', PLUTCHIK);
    return {
      lexicon: new Lexicon(PLUTCHIK, file.entries, file.find),
      signature: { lexicon: file.digest },
      notes: file.notes,
    };
  });
}

export function functionWords(environment: LexiconEnvironment, own: string | undefined): Promise<Resource> {
  return environment.shared(`function words ${own ?? ''}`, async () => {
    const file = own === undefined ? shippedClasses('function-words.dic') : await ownFile(environment, own);
    const classes = Object.keys(CLASSES);
    const names = Object.entries(CLASSES).map(
      ([name, aliases]) => [...aliases, name].find((alias) => file.categories.includes(alias)) ?? aliases[0],
    );
    requireCategories(file, 'a list of function words', names);
    // A term of another class stays in with no weight, so that no stem claims it.
    const entries = file.entries.map(({ term, category, weight }) => {
      const slot = names.indexOf(category);
      return { term, category: classes[Math.max(slot, 0)], weight: slot < 0 ? 0 : weight };
    });
    return { lexicon: new Lexicon(classes, entries), signature: { lexicon: file.digest }, notes: file.notes };
  });
}

function requireCategories({ path, categories }: LexiconFile, role: string, wanted: readonly string[]): void {
  const missing = wanted.filter((name) => !categories.includes(name));
  if (missing.length === 0) return;
  const problem = `${role} needs the categories ${wanted.join(', ')}; this one lacks ${missing.join(', ')}`;
  throw new InputError(problem, { file: path });
}

/** The category of a file that a metric scores: the one asked for, the only one, or the one named like the metric. */
export function chooseCategory({ path, categories }: LexiconFile, id: string, asked: string | null): string {
  const implied = categories.length === 1 ? categories[0] : id.replace(/^lexicon\./, '');
  const category = (asked ?? implied).toLowerCase();
  if (categories.includes(category)) return category;
  const problem = asked === null ? `${id} needs one category` : `there is no category "${asked}"`;
  const listed = categories.slice(0, 12).join(', ') + (categories.length > 12 ? ', ...' : '');
  throw new InputError(`${problem}: use --set ${id}.category=NAME with one of ${listed}`, { file: path });
}

/** One category of a weighted lexicon. With topic loadings, a term that names a topic stands for that topic's words. */
export function linearModel(model: LexiconFile, category: string, topics: LexiconFile | undefined): Resource {
  const entries = model.entries.map((entry) =>
    entry.category === category ? entry : { term: entry.term, category, weight: 0 },
  );
  return {
    lexicon: new Lexicon([category], topics ? throughTopics(entries, topics, model.path) : entries, model.find),
    signature: { weights: model.digest, category, topics: topics?.digest ?? 'none' },
    notes: [...model.notes, ...(topics?.notes ?? [])],
  };
}

/** A topic's loading is linear in the words, so the model is one weight per word. */
function throughTopics(entries: readonly Entry[], topics: LexiconFile, modelPath: string): Entry[] {
  const names = new Map(topics.categories.map((name) => [normalTerm(name), name]));
  const topicWeights = new Map<string, number>();
  const weights = new Map<string, number>();
  const add = (sums: Map<string, number>, key: string, weight: number): void =>
    void sums.set(key, (sums.get(key) ?? 0) + weight);
  for (const { term, weight } of entries) {
    const topic = names.get(term);
    add(topic === undefined ? weights : topicWeights, topic ?? term, weight);
  }
  if (topicWeights.size === 0) {
    throw new InputError(`no term of ${modelPath} names one of these topics: give the model that was fitted to them`, {
      file: topics.path,
    });
  }
  for (const { term, category, weight } of topics.entries)
    add(weights, term, weight * (topicWeights.get(category) ?? 0));
  return Array.from(weights, ([term, weight]) => ({ term, category: entries[0].category, weight }));
}
