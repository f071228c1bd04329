/** A reply's claims, each with what its sources say on it: all that can be found without a model. */
import { type Dialog, promptOf, type Turn } from '../../hierarchy/levels.js';
import type { Acts } from '../../models/predictors/sentence-model.js';
import type { Signal } from '../../models/signal.js';
import { withoutCitations } from '../../text/citations.js';
import { sentencesOf } from '../../text/sentences.js';
import type { ReadSignal } from '../metric.js';
import type { CheckedValue, CheckValues } from './checked-values.js';
import { claimsOf, QUESTION, type Statement, statementOf, statementsOf } from './claims.js';
import { type Shortlisted, StatementIndex } from './premises.js';
import { isNested, paragraphsOf, parsed, wordsOfName } from './records.js';
import { byDialog, remembering, type Source, sourcesOf } from './sources.js';

const SHORTLIST = { given: 16, said: 2 };
/** An answer of at most this many words, after its opening and with a name as one, is read with its question. */
const SHORT_ANSWER = 2;
const OPENING = /^(?:it['’]s |it is |that['’]s )?(?:(?:in|on|at|by|for|about|up to|within) )?(?:the |an? )?/i;
/** A question that lacks its mark. */
const ASKS = /^(?:.{0,20}\b(?:tell me|know) )?(?:who|what|when|where|which|how|is|are|can|do|does)\b/i;
/** Such as "No." and "Yes, it is.", but not "No problem." */
const YES_OR_NO = /^(?:yes|no)(?=[.!]|$|, (?:it|you|we|they|there|i)\b(?!.*\bhelp))/i;
/** How a sentence opens that names where it has its claim from. */
const ATTRIBUTION =
  /^(?:(?:based on|according to|as (?:per|\w+ed (?:in|by))|from|per) [^,]{0,30}\b(?:passages?|documents?|documentation|handbook|manual|policy|context|information|data|article|text|sources?|records?)\b[^,]{0,30}, |(?:the )?(?:\w+ )?(?:passages?|documents?|article|text)(?: \d)? (?:also )?(?:states?|says?|mentions?|notes?|explains?|suggests?) that )/i;
/** A sentence that opens so is read with the one before it. */
const REFERS_BACK = /^(?:They|It|These|Those|This) (?:is|are|may|must|can|cannot|will|do|does|has|have|costs?)\b/;
/** Sources seldom give a date's weekday, and a model cannot work it out. */
const WEEKDAY =
  /\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day,? (?=(?:the )?\d\d?(?:\w\w)? (?:of )?[A-Z]|[A-Z][a-z]+\.? \d)/g;

export interface Claim extends Shortlisted {
  /** The claim as the reply has it. The model may read it in another form. */
  readonly sentence: string;
  /** Set for a short answer, which the model reads with its question. */
  readonly isAnswer: boolean;
  /** What the partner stated that shares words with it. */
  readonly said: readonly Statement[];
  readonly values: readonly CheckedValue[];
  /** The texts of the statements that were looked up last. */
  readonly lookedUp: ReadonlySet<string>;
}

/** It reads what `claimsNeed` asks for. */
export function claimFinder(checked: CheckValues, acts: Signal<Acts>): (turn: Turn, read: ReadSignal) => Claim[] {
  const statementsIn = remembering(statementsOfSource);
  return byDialog(function* (dialog: Dialog, read: ReadSignal) {
    const [given, said] = [new StatementIndex(), new StatementIndex()];
    let lookedUp = new Set<string>();
    for (const [turn, sources] of sourcesOf(dialog)) {
      const found = new Set<string>();
      for (const source of sources) {
        const statements = statementsIn(source);
        (source.kind === 'partner' ? said : given).add(statements);
        if (source.kind === 'knowledge' || source.kind === 'tool') for (const { text } of statements) found.add(text);
      }
      if (found.size > 0) lookedUp = found;
      const claims = sentencesToCheck(turn, claimsOf(turn.response, acts, read)).map(
        ({ sentence, claim, isAnswer }): Claim => {
          const sharesWords = ({ content }: Statement): boolean => [...claim.content].some((word) => content.has(word));
          return {
            ...given.shortlist(claim, SHORTLIST.given),
            sentence,
            isAnswer,
            lookedUp,
            said: said.shortlist(claim, SHORTLIST.said).candidates.filter(sharesWords),
            values: checked(turn).filter((value) => standsIn(sentence, value)),
          };
        },
      );
      yield [turn, claims];
    }
  });
}

/** A tool's result is told with the call that gave it. The partner's questions state nothing. */
function statementsOfSource({ kind, data, tool }: Source): Statement[] {
  if (data === undefined || data === null || data === '') return [];
  if (kind === 'partner') return statementsOf(data as string).filter(({ text }) => !QUESTION.test(text));
  const asked = parsed(tool?.arguments);
  const isRecord = (value: unknown): value is object => isNested(value) && !Array.isArray(value);
  const whole = isRecord(asked) ? { ...asked, ...(isRecord(data) ? data : { result: data }) } : data;
  // Without the word, the model takes "cancel order - error: not found" for a cancelled order.
  const hasFailed = isRecord(data) && 'error' in data && Boolean(data.error);
  const name = tool ? wordsOfName(tool.name) + (hasFailed ? ' failed' : '') : '';
  const paragraphs = tool || isNested(data) ? paragraphsOf(whole, name) : [data as string];
  return paragraphs
    .map(statementsOf)
    .flatMap((sentences) =>
      sentences.map((own, place) =>
        place > 0 && REFERS_BACK.test(own.text) ? statementOf(`${sentences[place - 1].text} ${own.text}`) : own,
      ),
    );
}

function sentencesToCheck(
  turn: Turn,
  claims: readonly Statement[],
): { sentence: string; claim: Statement; isAnswer: boolean }[] {
  const asked = sentencesOf(promptOf(turn) ?? '').findLast(({ text }) => QUESTION.test(text) || ASKS.test(text));
  const question = asked?.text.replace(/[.!?]*$/, '?');
  const first = sentencesOf(withoutCitations(turn.response)).at(0)?.text ?? '';
  const answer = claims.length === 0 ? (YES_OR_NO.exec(first)?.[0] ?? '') : claims.length === 1 ? claims[0].text : '';
  if (question && answer && answer.replace(OPENING, '').split(/(?<!\p{Lu}\S*) | (?!\p{Lu})/u).length <= SHORT_ANSWER) {
    return [{ sentence: answer, claim: statementOf(`${question} ${answer}`), isAnswer: true }];
  }
  return claims
    .map(({ text }) => ({
      sentence: text,
      claim: statementOf(text.replace(ATTRIBUTION, '').replace(WEEKDAY, '')),
      isAnswer: false,
    }))
    .filter(({ claim }) => claim.content.size > 0);
}

/** Whether a value of the reply is in this sentence, which the characters beside it tell. */
function standsIn(sentence: string, { value, before, after, argument }: CheckedValue): boolean {
  const plain = (text: string): string => text.replace(/\s+/g, ' ');
  if (argument) return false;
  const text = plain(value.text);
  for (let at = sentence.indexOf(text); at >= 0; at = sentence.indexOf(text, at + 1)) {
    const [left, right] = [
      sentence.slice(Math.max(0, at - 8), at),
      sentence.slice(at + text.length, at + text.length + 8),
    ];
    if (plain(before).endsWith(left) && plain(after).startsWith(right)) return true;
  }
  return false;
}
