/** Finds the tools' arguments in which a name that the partner gave, such as a city or a plan, has given way to another. */
import { contextOf, type Turn } from '../../hierarchy/levels.js';
import { leavesOf, parsed, wordsOfName } from './records.js';

const NAME = /^\p{L}[\p{L}_-]+(?: [\p{L}-]+){0,2}$/u;
/** Words in the names of arguments that the agent words as it likes. */
const FREE_TEXT =
  /\b(?:q|query|question|search|keywords?|terms?|topic|reason|text|notes?|summary|subject|title|message|description|issue|comment)\b/;

/** A line of evidence for each such argument. */
export function replacedNames(now: Turn, before: Turn): string[] {
  const [names, earlier] = [namesIn(now), namesIn(before)];
  const isNewTo = (others: readonly Name[]) => (own: Name) =>
    !others.some(({ argument, text }) => argument === own.argument && plain(text) === plain(own.text));
  const [added, lost] = [names.filter(isNewTo(earlier)), earlier.filter(isNewTo(names))];
  if (added.length === 0) return [];
  const said = plain(
    contextOf(now)
      .flatMap(({ speaker, text }) => (speaker === 'partner' ? text : []))
      .join(' '),
  );
  const isSaid = ({ text }: Name): boolean => said.includes(plain(text));
  const isExchanged = (own: Name, old: Name): boolean =>
    lost.some(
      (other) =>
        other.text === own.text && added.some((each) => each.argument === other.argument && each.text === old.text),
    );
  const sharesWord = (own: Name, old: Name): boolean =>
    plain(own.text)
      .trim()
      .split(' ')
      .some((word) => plain(old.text).includes(` ${word} `) && word.length > 3);
  return added.flatMap((own) => {
    const old = lost
      .filter((each) => each.argument === own.argument && isSaid(each))
      .find((each) => (isSaid(own) ? isExchanged(own, each) : !sharesWord(own, each)));
    return old
      ? `"${own.text}" has replaced "${old.text}" in ${own.argument}, though the partner said "${old.text}"`
      : [];
  });
}

interface Name {
  readonly argument: string;
  readonly text: string;
}

function namesIn({ call }: Turn): Name[] {
  return (call.toolCalls ?? []).flatMap((tool) =>
    leavesOf(parsed(tool.arguments))
      .filter(({ path, text }) => path && NAME.test(text) && !FREE_TEXT.test(wordsOfName(path)))
      .map(({ path, text }) => ({ argument: `${path} of ${tool.name}`, text })),
  );
}

/** Whole words between spaces, whatever their case and accents. */
const plain = (text: string): string =>
  ` ${text
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')} `;
