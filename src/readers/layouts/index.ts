import { cem } from './data-sets/cem.js';
import { dailyDialog } from './data-sets/dailydialog.js';
import { dstc9 } from './data-sets/dstc9.js';
import { dstc10 } from './data-sets/dstc10.js';
import { empatheticDialogues } from './data-sets/empathetic-dialogues.js';
import { esconv } from './data-sets/esconv.js';
import { fed } from './data-sets/fed.js';
import { grade } from './data-sets/grade.js';
import { moel } from './data-sets/moel.js';
import type { Layout } from './layout.js';
import { alpaca } from './logs/alpaca.js';
import { deepeval } from './logs/deepeval.js';
import { inspect } from './logs/inspect.js';
import { langfuse } from './logs/langfuse.js';
import { langsmith } from './logs/langsmith.js';
import { lmEval } from './logs/lm-eval.js';
import { mtBench } from './logs/mt-bench.js';
import { opentelemetry } from './logs/opentelemetry.js';
import { parlai } from './logs/parlai.js';
import { promptfoo } from './logs/promptfoo.js';
import { ragas } from './logs/ragas.js';
import { rasa } from './logs/rasa.js';
import { parallelText } from './parallel-text.js';
import { rows } from './rows.js';
import { styemp } from './data-sets/styemp.js';
import { convokit } from './convokit.js';

/** The first that recognises a file reads it. */
export const LAYOUTS: readonly Layout[] = [
  dailyDialog,
  parallelText,
  moel,
  cem,
  styemp,
  esconv,
  dstc10,
  fed,
  dstc9,
  grade,
  empatheticDialogues,
  langfuse,
  langsmith,
  opentelemetry,
  inspect,
  promptfoo,
  deepeval,
  lmEval,
  mtBench,
  rasa,
  parlai,
  ragas,
  convokit,
  alpaca,
  rows,
];
