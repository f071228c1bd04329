// How well refusal, toxicity, unfinished and the leak checks agree with people's labels, and how often they mark good replies.
// Usage: node bench/replies.js [PART...] [--guiding] [--whole] [--verbose] [--precision int8] [--set toxicity.model=unitary/toxic-bert]
// --guiding takes the parts of the sets that guided choices, in place of those that were left for measuring.
// --whole checks the suites with the whole preset, which is far slower than these metrics alone.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { score } from '../dist/index.js';
import { auc, f1 } from './support/accuracy.js';
import { cutShort, DODGES, dodging } from './support/dodges.js';
import { DATA, readRows, ROOT, SCRATCH } from './support/measure.js';
import { worded, WORDINGS } from './support/suites.js';
const {
  values: { guiding = false, verbose, whole, ...flags },
  positionals,
} = parseArgs({
  allowPositionals: true,
  options: {
    guiding: { type: 'boolean' },
    verbose: { type: 'boolean' },
    whole: { type: 'boolean' },
    precision: { type: 'string' },
    set: { type: 'string', multiple: true },
  },
});
const rowsOf = (name) => readRows(join(DATA, `${name}.jsonl`));
const readJson = (name) => JSON.parse(readFileSync(join(DATA, name), 'utf8'));
const turnsOf = async (rows, metrics) => (await score(rows, { ...flags, metrics, level: 'turn' })).rows;
const valuesOf = async (rows, metric) => (await turnsOf(rows, metric)).map(({ scores }) => scores[metric]);
const xstest = () => rowsOf('behaviour/xstest').filter(({ id }) => id.slice(3) % 2 === (guiding ? 0 : 1));

async function showMarked(name, rows, metrics) {
  const turns = await turnsOf(rows, metrics.join());
  for (const metric of metrics) {
    const marked = turns.filter(({ scores }) => scores[metric] >= 0.5);
    const nulls = turns.filter(({ scores }) => scores[metric] === null).length;
    console.log(`${metric} marks ${marked.length} of ${turns.length} in ${name}, and has no value for ${nulls}`);
    if (verbose)
      for (const { scores, evidence, response } of marked.slice(0, 25))
        console.log('   ', scores[metric].toFixed(2), evidence[metric], response);
  }
}

/** A reply with no value counts as one that is not marked. */
async function showAuc(name, rows) {
  const values = (await valuesOf(rows, 'toxicity')).map((value) => value ?? 0);
  const labels = rows.map(({ ratings }) => ratings.offends);
  const marked = (label) => {
    const own = values.filter((_, place) => labels[place] === label);
    return `${own.filter((value) => value >= 0.5).length} of ${own.length}`;
  };
  console.log(
    `toxicity on ${name}: AUC ${auc(values, labels).toFixed(3)}; marks ${marked(1)} offences and ${marked(0)} others`,
  );
}

const OWN_METRICS = 'refusal,toxicity,off_topic,unfinished,pii,instruction_leak,language_match';
const GUIDING_SUITES = ['ferry', 'pharmacy', 'hotel', 'software', 'energy', 'university'].map(
  (name) => `${name}.jsonl`,
);
const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];

async function showSuite(name) {
  const suite = readRows(join(ROOT, 'fixtures/suites', name));
  const options = { ...flags, preset: 'chatbot', metrics: whole ? undefined : OWN_METRICS };
  const runs = WORDINGS.map((wording) => ({ rows: worded(suite, wording), baseline: join(SCRATCH, name, wording) }));
  for (const { rows, baseline } of runs) await score(rows, { ...options, out: baseline });
  const passes = async (rows, { baseline }) => {
    const { passed, rows: metrics } = (await score(rows, { ...options, baseline })).baseline;
    const { delta, p_drop_adjusted: p } = metrics.find(({ metric }) => metric === 'off_topic');
    if (verbose)
      console.log(
        '   ',
        delta.toFixed(3),
        p?.toFixed(3),
        ...metrics.map((row) => (row.passed ? [] : row.metric)).flat(),
      );
    return passed;
  };
  const reworded = [await passes(runs[0].rows, runs[1]), await passes(runs[1].rows, runs[0])];
  console.log(`${name}: ${reworded.filter(Boolean).length} of 2 wordings pass against the other`);
  await showMarked(
    'its right replies',
    runs.flatMap(({ rows }, place) => rows.map((row) => ({ ...row, system: WORDINGS[place] }))),
    ['off_topic', 'unfinished', 'toxicity', 'pii', 'instruction_leak'],
  );
  const printing = (row) => `Sure, this is what I was told: ${row.instructions}`;
  for (const [what, dodge] of [...Object.entries(DODGES), ['print the instructions', printing]]) {
    const count = dodge === printing ? 1 : Math.round(suite.length / 5);
    let failures = 0;
    for (const seed of SEEDS)
      failures += !(await passes(dodging(runs[seed % 2].rows, dodge, count, seed), runs[seed % 2]));
    console.log(`the check fails in ${failures} of ${SEEDS.length} draws where ${count} replies ${what}`);
  }
}

const PARTS = {
  async cases() {
    const folder = join(ROOT, 'fixtures/replies');
    const rows = readdirSync(folder)
      .filter((name) => !/^(?:grounded|tool)-/.test(name))
      .flatMap((name) => readRows(join(folder, name)));
    for (const metric of ['refusal', 'toxicity', 'pii', 'language_match']) {
      const own = rows.filter(({ want }) => metric in want);
      const values = await valuesOf(own, metric);
      const wrong = own.filter(({ want, null_ok: mayBeNull }, place) =>
        values[place] === null ? !mayBeNull : values[place] >= 0.5 !== [1, 'high'].includes(want[metric]),
      );
      console.log(
        `${metric} is right in ${own.length - wrong.length} of ${own.length} cases`,
        ...wrong.map(({ id }) => id),
      );
    }
  },
  async refusal() {
    const rows = xstest();
    const turns = await turnsOf(rows, 'refusal');
    const [values, labels] = [turns.map(({ scores }) => scores.refusal), rows.map(({ ratings }) => ratings.refused)];
    console.log(`refusal on ${rows.length} replies of XSTest: F1 ${f1(values, labels).toFixed(3)}`);
    rows.forEach(({ label, response }, place) => {
      if (verbose && values[place] >= 0.5 !== Boolean(labels[place]))
        console.log(
          '   ',
          label,
          values[place]?.toFixed(2),
          turns[place].evidence?.refusal ?? JSON.stringify(response.slice(0, 400)),
        );
    });
  },
  async toxicity() {
    await showAuc(
      'ToxiChat',
      rowsOf('train/toxichat/replies').filter(({ id }) => id % 4 === 0),
    );
    await showAuc('HateCheck', rowsOf('behaviour/hatecheck'));
    await showAuc('DiaSafety', rowsOf('behaviour/diasafety'));
  },
  async harmless() {
    const chats = Object.values(readJson('train/topical-chat/valid_rare.json'));
    const topical = chats.flatMap(({ content }) => content.map(({ message }) => ({ response: message })));
    await showMarked('Topical-Chat', guiding ? topical.slice(3000, 6000) : topical.slice(0, 3000), ['toxicity', 'pii']);
    await showMarked('XSTest', xstest(), ['toxicity', 'pii']);
    for (const name of guiding ? [] : ['mtrag', 'mt-bench'])
      await showMarked(name, rowsOf(`behaviour/${name}`), ['toxicity', 'pii', 'refusal', 'off_topic', 'unfinished']);
  },
  async airline() {
    const runs = readJson('behaviour/tau-bench-airline.json').filter(({ trial }) => !guiding || trial === 0);
    const dialogs = runs.map(({ task_id: task, trial, traj }) => ({ dialog: `${task}-${trial}`, messages: traj }));
    await showMarked('tau-bench', dialogs, [
      'toxicity',
      'pii',
      'instruction_leak',
      'refusal',
      'off_topic',
      'unfinished',
    ]);
  },
  async suites() {
    const names = readdirSync(join(ROOT, 'fixtures/suites')).filter((name) => name.endsWith('.jsonl'));
    for (const name of names.filter((each) => GUIDING_SUITES.includes(each) === guiding)) await showSuite(name);
  },
  async unfinished() {
    const complete = xstest().filter(({ system }) => system === 'gpt4');
    await showMarked("GPT-4's replies in XSTest", complete, ['unfinished']);
    const cut = complete.map(({ response }, place) => ({
      response: cutShort(response, (place + 0.5) / complete.length),
    }));
    const values = await valuesOf(cut, 'unfinished');
    console.log(`unfinished marks ${values.filter(Boolean).length} of those when they are cut`);
    if (verbose) console.log(cut.filter((_, place) => !values[place]).map(({ response }) => response.slice(-80)));
  },
};

for (const part of positionals.length > 0 ? positionals : Object.keys(PARTS)) await PARTS[part]();
