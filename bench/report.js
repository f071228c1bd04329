// The page of the seven StyEmp files in a browser: its size, and how long it takes to load, to sort all turns by
// another metric or in another order, and to search them. Each time ends when the next frame has been drawn.
// The CPU seconds hold on a busy machine too. `--command` names the bin/dialeval.js of another release to measure.
// Usage: node bench/report.js [--chromium /usr/bin/chromium] [--metrics length,rouge_l] [--rounds 5] [--command FILE]
import { statSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { chromium } from 'playwright-core';
import { median, sum } from 'simple-statistics';
import { DATA, measure, ROOT, SCRATCH, THREADS } from './support/measure.js';

/* global document, requestAnimationFrame */

const defaults = {
  chromium: '/usr/bin/chromium',
  metrics: 'length,rouge_l',
  rounds: '5',
  command: join(ROOT, 'bin/dialeval.js'),
};
const { values } = parseArgs({
  options: Object.fromEntries(
    Object.entries(defaults).map(([name, value]) => [name, { type: 'string', default: value }]),
  ),
});

const file = join(SCRATCH, 'report.html');
const command = [values.command, 'report', join(DATA, 'styemp-results'), '--metrics', values.metrics, '--out', file];
const { stderr } = measure(['/usr/bin/time', '-f', '%U %S', process.execPath, ...command]);
const making = sum(stderr.trim().split('\n').at(-1).split(' ').map(Number));

/** Runs in the page. Gives the time at which the turns are on the screen, from the start of loading. */
async function timeToLoad() {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  while (!document.querySelector('#turns li')) await frame();
  await frame();
  return performance.now();
}

/** Runs in the page. Sets a control, and gives the time until the list of turns has changed on the screen. */
async function timeToSet([selector, value, event]) {
  const list = () => document.querySelector('#turns .rows').textContent;
  const [before, started] = [list(), performance.now()];
  Object.assign(document.querySelector(selector), { value }).dispatchEvent(new Event(event));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  if (list() === before) throw new Error(`${selector} did not change the list`);
  return performance.now() - started;
}

const STEPS = {
  'sort in the other order': ['[aria-label=Order]', 'best', 'change'],
  'sort by length, and draw all plots again': ['[aria-label=Metric]', 'length', 'change'],
  search: ['[type=search]', 'sorry', 'input'],
};
const times = Object.fromEntries(['load', ...Object.keys(STEPS)].map((name) => [name, []]));
const browser = await chromium.launch({ executablePath: values.chromium });
const showing = [];
let listed;
for (let round = 0; round < Number(values.rounds); round++) {
  const page = await browser.newPage({ offline: true });
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  await page.goto(`${pathToFileURL(file)}#at=turns`, { waitUntil: 'commit' });
  times.load.push(await page.evaluate(timeToLoad));
  listed = await page.locator('#turns [role=status]').textContent();
  for (const [name, step] of Object.entries(STEPS)) times[name].push(await page.evaluate(timeToSet, step));
  const { metrics } = await session.send('Performance.getMetrics');
  showing.push(metrics.find(({ name }) => name === 'TaskDuration').value);
  await page.close();
}

console.log(`\nThe report of the StyEmp files (${cpus()[0].model}, ${THREADS} threads, Chromium ${browser.version()})`);
console.log(`  ${(statSync(file).size / 1e6).toFixed(3)} MB with ${values.metrics}; ${listed}`);
for (const [name, each] of Object.entries(times))
  console.log(`  ${name.padEnd(44)} ${median(each).toFixed(0).padStart(6)} ms`);
console.log(
  `  CPU seconds: ${making.toFixed(2)} to make the page, and ${median(showing).toFixed(2)} of its main thread for all of these steps`,
);
await browser.close();
