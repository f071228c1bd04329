import { cem } from './cem.js';
import { dstc9 } from './dstc9.js';
import { dstc10 } from './dstc10.js';
import { empatheticDialogues } from './empathetic-dialogues.js';
import { esconv } from './esconv.js';
import { fed } from './fed.js';
import { grade } from './grade.js';
import type { Layout } from './layout.js';
import { parallelText } from './parallel-text.js';
import { rows } from './rows.js';
import { styemp } from './styemp.js';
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
