import type { AddedToken, Splitter, TokenizerJson, TokenizerSettings } from './files.js';
import { stripEnd, stripStart } from './spaces.js';

export interface SpecialToken extends AddedToken {
  readonly id: number;
}

const BRACKETED = { cls: '[CLS]', sep: '[SEP]', unk: '[UNK]', pad: '[PAD]', mask: '[MASK]' };
const ANGLED = { cls: '<s>', sep: '</s>', unk: '<unk>', pad: '<pad>', mask: '<mask>' };
const UNFRAMED = { eos: '<|endoftext|>' };

/**
 * The tokens that keep their id wherever they stand in a text, as when `</s>` leaks into a response, and which of
 * them open and close a sequence. Later sources override earlier ones, as in Python.
 */
export function specialTokensOf(
  splitter: Splitter,
  settings: TokenizerSettings,
  json: TokenizerJson | undefined,
  added: Record<string, number>,
): { tokens: Map<string, SpecialToken>; opening?: SpecialToken; closing?: SpecialToken } {
  const saved = Object.entries(settings.added_tokens_decoder ?? {}).map(([id, token]) => ({
    ...token,
    id: Number(id),
  }));
  const stated: SpecialToken[] = [
    ...Object.entries(added).map(([content, id]) => ({ content, id })),
    ...(json?.added_tokens ?? []),
    ...saved,
  ];
  const idOf = (content: string): number | undefined =>
    stated.find((token) => token.content === content)?.id ?? splitter.idOf(content);
  const usual: Partial<Record<string, string>> =
    [BRACKETED, ANGLED].find(({ cls }) => splitter.idOf(cls) !== undefined) ?? UNFRAMED;

  const tokens = new Map(stated.map((token) => [token.content, token]));
  const add = (token: string | AddedToken | null | undefined, lstrip = false): string => {
    const whole = typeof token === 'string' ? { content: token, lstrip } : token;
    const id = whole ? idOf(whole.content) : undefined;
    if (whole && id !== undefined) tokens.set(whole.content, { ...whole, id });
    return whole?.content ?? '';
  };
  const [cls, sep] = ['cls', 'sep', 'unk', 'pad', 'bos', 'eos', 'mask'].map((role) =>
    add(settings[`${role}_token`] ?? usual[role], role === 'mask'),
  );
  for (const token of settings.additional_special_tokens ?? []) add(token);
  for (const token of saved) tokens.set(token.content, token);
  return { tokens, opening: tokens.get(cls), closing: tokens.get(sep) };
}

/** Splits a text at its special tokens, and hands the stretches between them to the splitter. */
export function splitAround(tokens: ReadonlyMap<string, SpecialToken>, splitter: Splitter): (text: string) => number[] {
  const choices = [...tokens.keys()]
    .sort((a, b) => b.length - a.length)
    .map((token) => token.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const special = new RegExp(`(${choices.join('|') || '(?!)'})`);
  // Python lower-cases a character at a time, so a capital sigma never becomes a final one.
  const lowercase = (part: string, index: number): string =>
    index % 2 ? part : part.replaceAll('Σ', 'σ').toLowerCase();
  return (text) => {
    const parts = (splitter.lowercases ? text.split(special).map(lowercase).join('') : text).split(special);
    // Hardly any text has a special token, and flatMap would take a third of the time of tokenizing.
    if (parts.length === 1) return splitter.split(parts[0]);
    return parts.flatMap((part, index) => {
      if (index % 2) return tokens.get(part)!.id;
      if (tokens.get(parts[index - 1])?.rstrip) part = stripStart(part);
      if (tokens.get(parts[index + 1])?.lstrip) part = stripEnd(part);
      return part ? splitter.split(part) : [];
    });
  };
}
