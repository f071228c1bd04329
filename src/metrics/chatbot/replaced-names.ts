/** Finds the tools' arguments in which a word that the partner gave, such as a city or a plan, has given way to another. */
import { contextOf, type Turn } from '../../hierarchy/levels.js';
import { leavesOf, parsed } from './records.js';

const NAME = /^\p{L}[\p{L}_-]{2,}$/u;
/** Arguments that the agent words as it likes. */
const FREE_TEXT = /quer|search|keyword|term|topic|reason|text|note|summary|subject|title|(?:^|\.)q$/i;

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
  return added.flatMap((own) => {
    const old = lost.find((each) => each.argument === own.argument && isSaid(each) && !isSaid(own));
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
      .filter(({ path, text }) => path && NAME.test(text) && !FREE_TEXT.test(path))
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
