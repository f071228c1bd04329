// usage: node training/replies/topic-cues.js ROWS > cues.jsonl
// Writes the cues of `off_topic` for each row, as the product computes them.
import { prepareTopicCues } from '../../dist/metrics/chatbot/topic-cues.js';
import { sharing } from '../../dist/metrics/metric.js';
import { UNOBSERVED } from '../../dist/observer.js';
import { readCorpus } from '../../dist/readers/read.js';
import { computeSignals } from '../../dist/scoring/signals.js';

const { turns } = await readCorpus(process.argv[2], {}, UNOBSERVED);
const runtime = { device: 'cpu', precision: 'fp32', offline: false, observer: UNOBSERVED };
const { needs, cuesOf } = await prepareTopicCues({ runtime, shared: sharing() }, () => true);
const read = await computeSignals(needs, turns, runtime, true);
for (const turn of turns) console.log(JSON.stringify(cuesOf(turn, read)));
