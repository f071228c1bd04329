import { cem } from './data-sets/cem.js';
import { dstc9 } from './data-sets/dstc9.js';
import { dstc10 } from './data-sets/dstc10.js';
import { empatheticDialogues } from './data-sets/empathetic-dialogues.js';
import { esconv } from './data-sets/esconv.js';
import { fed } from './data-sets/fed.js';
import { grade } from './data-sets/grade.js';
import type { Layout } from './layout.js';
import { parallelText } from './parallel-text.js';
import { rows } from './rows.js';
import { styemp } from './data-sets/styemp.js';
import { convokit } from './convokit.js';

/** The first that recognises a file reads it. */
export const LAYOUTS: readonly Layout[] = [
  parallelText,
  cem,
  styemp,
  esconv,
  dstc10,
  fed,
  dstc9,
  grade,
  empatheticDialogues,
  convokit,
  rows,
];
