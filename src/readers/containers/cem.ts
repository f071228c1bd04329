import { InputError } from '../../errors.js';
import { linesOf } from '../io/text.js';
import type { Batch, TextContainer } from './container.js';

const RULE = /^\s*-{5,}\s*$/;
const LABELLED = /^\s*([A-Za-z][\w +.-]{0,30}):(.*)$/s;

/** The `results.txt` of CEM, MoEL and their descendants: blocks of `Label: text` lines between rows of dashes or empty lines. */
export const cemBlocks: TextContainer = {
  name: 'cem',
  cells: true,
  recognises: (head, { file }) =>
    !/^[ct]sv$/.test(file.extension) && /^Context:\s*\[/im.test(head) && /^(Greedy|Beam|Ref):/im.test(head),
  async *read(text, { file }) {
    let block = new Map<string, string>();
    let start = 0;
    let label: string | undefined;
    let isAfterGap = false;
    let batch: Batch[number][] = [];
    const close = (): void => {
      // The file opens and ends with tables of losses, which are no turns.
      if ([...block.keys()].some((name) => /^(context|greedy|beam|ref)$/i.test(name))) {
        batch.push({ line: start, fields: Object.fromEntries(block) });
      }
      block = new Map();
      label = undefined;
    };
    for await (const { first, lines } of linesOf(text, file.path)) {
      lines.forEach((line, offset) => {
        const [, name, value] = LABELLED.exec(line) ?? [];
        if (isAfterGap && name !== undefined && name === block.keys().next().value) close();
        isAfterGap = line.trim() === '';
        if (RULE.test(line)) {
          close();
        } else if (name === undefined) {
          if (label && line.trim()) block.set(label, `${block.get(label)}\n${line}`);
        } else if (block.has(name)) {
          const problem = `a second "${name}:" in one block: a row of dashes is missing above it`;
          throw new InputError(problem, { file: file.path, line: first + offset });
        } else {
          if (block.size === 0) start = first + offset;
          block.set((label = name), value.trim());
        }
      });
      yield batch;
      batch = [];
    }
    close();
    yield batch;
  },
};
