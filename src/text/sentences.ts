import { type Block, blocksOf } from './markdown.js';

/** A longer sentence is cut into pieces of up to this many characters, between words where it has any. */
const PIECE = /\S.{0,399}(?=\s|$)|\S{1,400}/gu;
/** A line break ends a sentence too, unless the next line goes on in lower case. */
const END = /(?<=[.!?…]['"”’)\]]{0,2})(?:\s+(?!\s)|(?<=\p{Ll}{3}.)(?=\p{Lu}\p{Ll}+ ))|(?<=[。！？])|\n(?!\p{Ll})/u;
/** A full stop after one of these, or after an initial or the number of a list item, ends no sentence. */
const NOT_AN_END =
  /(?:(?:^|[\s(.])(?:\p{L}|[Mm]rs?|Ms|[Dd]r|Prof|St|Mt|[JS]r|vs|[Aa]pprox|Inc|Ltd|Co|Fig|[Rr]ef|incl|excl|Jan|Feb|Aug|Sept?|Oct|Nov|Dec) ?|\(no|^\d{1,2}|: \d)\.$/u;
const CLOCK_TIME = /\b[ap]\.m\.$/i;

/** The sentences of a text that may be Markdown, each with the kind of its block. None lacks a letter or a digit. */
export function sentencesOf(text: string): Block[] {
  return blocksOf(text).flatMap(({ text: block, kind }) =>
    split(block)
      .flatMap((sentence) => sentence.replace(/\s+/g, ' ').match(PIECE) ?? [])
      .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence))
      .map((sentence) => ({ text: sentence.trim(), kind })),
  );
}

function split(block: string): string[] {
  const sentences: string[] = [];
  let before = '';
  for (const part of block.split(END)) {
    const goesOn = CLOCK_TIME.test(before) ? !/^\p{Lu}/u.test(part) : NOT_AN_END.test(before);
    sentences.push(goesOn ? `${sentences.pop()} ${part}` : part);
    before = part.trim().slice(-12);
  }
  return sentences;
}
