import { convokit } from './data-sets/convokit.js';
import { empatheticDialogues } from './data-sets/empathetic-dialogues.js';
import { dailyDialog, parallelText } from './data-sets/plain-text.js';
import { cem, esconv, grade, moel, styemp } from './data-sets/tables.js';
import { dstc9, dstc10, fed } from './data-sets/transcripts.js';
import type { Format } from './format.js';
import { alpaca } from './logs/alpaca.js';
import { deepeval } from './logs/deepeval.js';
import { inspect } from './logs/inspect.js';
import { lmEval } from './logs/lm-eval.js';
import { mtBench } from './logs/mt-bench.js';
import { parlai } from './logs/parlai.js';
import { promptfoo } from './logs/promptfoo.js';
import { pydanticAi } from './logs/pydantic-ai.js';
import { ragas } from './logs/ragas.js';
import { rasa } from './logs/rasa.js';
import { tauBench } from './logs/tau-bench.js';
import { rows } from './rows/index.js';
import { langfuse } from './traces/langfuse.js';
import { langsmith } from './traces/langsmith.js';
import { openAiAgents } from './traces/openai-agents.js';
import { opentelemetry } from './traces/opentelemetry.js';

/** The first that recognises a file reads it, so the most general come last. */
export const FORMATS: readonly Format[] = [
  ...[dailyDialog, parallelText, moel, cem, styemp, esconv, dstc10, fed, dstc9, grade, empatheticDialogues],
  ...[langfuse, langsmith, opentelemetry, openAiAgents],
  ...[inspect, promptfoo, deepeval, lmEval, mtBench, rasa, parlai, tauBench, pydanticAi],
  ...[ragas, convokit, alpaca, rows],
];
