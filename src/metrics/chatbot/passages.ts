/** Chooses the passage that an entailment model reads beside a claim. */
import type { ValueReader } from '../../text/values/reader.js';
import { holds } from '../../text/values/value.js';
import { type Statement, statementOf } from './claims.js';
import type { Claim } from './grounds.js';
import type { Premise } from './premises.js';

/** A passage stops growing at this many words. */
const PASSAGE_WORDS = 70;
/** A sentence that adds none of the claim's words is the passage's second if its cosine with the claim is this near the best. */
const NEARLY_AS_CLOSE = 0.12;
/** A reply is mostly about what was looked up last, so the instructions and older sources lose this much of their cosine. */
const FARTHER = 0.15;

/**
 * The passage from the instructions, knowledge and tools. If the partner stated words of the claim that it lacks, a
 * second passage adds those statements.
 */
export function passagesFor(
  own: Claim,
  candidates: readonly Premise[],
  reader: ValueReader,
): { passages: Premise[]; closest?: string } {
  const premises = candidates.map((premise) => ({
    ...respelt(premise, own, reader),
    closeness: premise.closeness - (own.lookedUp.size === 0 || own.lookedUp.has(premise.text) ? 0 : FARTHER),
  }));
  const open = new Set(own.claim.content);
  const gain = ({ content }: Statement): number =>
    [...open].filter((word) => content.has(word)).length / own.claim.content.size;
  const closest = Math.max(...premises.map(({ closeness }) => closeness));
  const chosen: Premise[] = [];
  for (let words = 0; words < PASSAGE_WORDS;) {
    const others = premises.filter(
      (premise) =>
        !chosen.includes(premise) &&
        (gain(premise) > 0 || (chosen.length < 2 && premise.closeness >= closest - NEARLY_AS_CLOSE)),
    );
    if (others.length === 0) break;
    const best = others.reduce((a, b) => (gain(b) + b.closeness >= gain(a) + a.closeness ? b : a));
    chosen.push(best);
    words += best.all.length;
    for (const word of best.content) open.delete(word);
  }
  const latest = premises.filter((_, place) => own.lookedUp.has(candidates[place].text));
  if (latest.length > 0 && !latest.some((premise) => chosen.includes(premise)))
    chosen.push(latest.reduce((a, b) => (b.closeness > a.closeness ? b : a)));
  const passage = premises
    .filter((premise) => chosen.includes(premise) && !chosen.some(({ text }) => text.startsWith(`${premise.text} `)))
    .map(({ text }) => text.replace(/(?<=[\p{L}\p{N}])$/u, '.'));
  const said = own.said
    .filter((statement) => gain(statement) > 0)
    .map((statement) => `You said: "${respelt(statement, own, reader).text}"`);
  const nearest = candidates[premises.indexOf(chosen[0])] as Premise | undefined;
  const passages = [passage, said.length > 0 ? [...said, ...passage] : []]
    .filter(({ length }) => length > 0)
    .map((texts) => ({
      ...statementOf(texts.join(' ')),
      closeness: nearest?.closeness ?? 0,
    }));
  return { passages, closest: nearest?.text };
}

/** A statement with the claim's values written as the claim has them, since a model does not know 17:30 for 5:30 pm. */
function respelt(statement: Statement, { values }: Claim, reader: ValueReader): Statement {
  const supported = values.flatMap(({ value, support }) =>
    typeof support === 'object' ? [{ value, held: support.value }] : [],
  );
  if (supported.length === 0) return statement;
  let { text } = statement;
  let end = Infinity;
  for (const known of reader.held(text).reverse()) {
    // A number in JSON may have had its unit from the name of its field.
    const same = supported.find(
      ({ value, held }) => value.kind === known.kind && (holds(known, value) || held.text === known.text),
    )?.value;
    const isBarer =
      same?.kind === 'amount' && !same.readings[0].unit && known.kind === 'amount' && known.readings[0].unit;
    if (!same || isBarer || known.start + known.text.length > end) continue;
    text = `${text.slice(0, known.start)}${same.text}${known.text.endsWith('T') ? ' at ' : ''}${text.slice(known.start + known.text.length)}`;
    end = known.start;
  }
  return statementOf(text);
}
