import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { chromium } from 'playwright-core';
import { report } from '../../src/commands/report.js';
import { dialeval, dialevalJson } from '../support/cli.js';
import { ROOT, scratch, write } from '../support/files.js';
import { times, words } from './simulation.js';

const CHROMIUM = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find(existsSync);
const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
const SLOW = 60_000;

test(
  'a large run shows a sample of its conversations, says so, and measures them all',
  async () => {
    const rows = times(60_000, (i) => ({ system: `s${i % 2}`, dialog: `d${i % 600}`, response: words(1 + (i % 2)) }));
    const data = JSON.parse(/id="data".*?>(.*?)<\/script>/.exec(await report(rows, { metrics: 'length' }))[1]);
    expect(data.notes.join()).toContain('50000 of 60000 turns');
    expect(data.systems.map(({ agents, standings }) => [agents[0].dialogs.length, standings[0].histogram])).toEqual([
      [250, [0, 30_000]],
      [250, [30_000]],
    ]);
  },
  SLOW,
);

(CHROMIUM ? describe : describe.skip)('the report in a browser (needs chromium)', () => {
  const run = join(scratch(), 'run');
  const file = join(scratch(), 'report.html');
  let browser;

  beforeAll(async () => {
    dialevalJson([
      'score',
      join(ROOT, 'examples/support-bots.jsonl'),
      '-m',
      'length,rouge_l,style_matching',
      '--out',
      run,
    ]);
    expect(dialeval(['report', run, '--out', file])).toMatchObject({ status: 0, stdout: '' });
    browser = await chromium.launch({ executablePath: CHROMIUM, args: QUIET });
  }, SLOW);
  afterAll(() => browser?.close(), SLOW);

  /** `faults` gathers errors, alerts, and requests for anything but the page. */
  async function open(path, options = {}) {
    const page = await browser.newPage({ offline: true, ...options });
    const url = pathToFileURL(path).href;
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => faults.push(message.text()));
    page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on('request', (request) => request.url() === url || faults.push(request.url()));
    await page.goto(url);
    return { page, faults, texts: (selector) => page.locator(selector).allTextContents() };
  }

  test.each([
    ['light', 1280, 'rgb(246, 247, 249)'],
    ['dark', 360, 'rgb(17, 21, 28)'],
  ])(
    'draws every plot offline, %s and %i pixels wide',
    async (colorScheme, width, background) => {
      const { page, faults } = await open(file, { colorScheme, viewport: { width, height: 800 } });
      expect(await page.locator('section svg').count()).toBe(4);
      expect(await page.locator('#ratings circle').count()).toBe(48);
      expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe(background);
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(width);
      expect(faults).toEqual([]);
    },
    SLOW,
  );

  test(
    'shows the numbers of compare and correlate',
    async () => {
      const { texts } = await open(file);
      const board = dialevalJson(['compare', run]).rows.filter(({ metric }) => metric === 'rouge_l');
      expect(await texts('#leaderboard tbody th')).toEqual(board.map(({ system }) => system));
      expect(await texts('#leaderboard td:nth-of-type(3)')).toEqual(
        board.map(({ rank, score, ci }) => `#${rank}${score.toFixed(4)}${ci[0].toFixed(4)} to ${ci[1].toFixed(4)}`),
      );
      const { spearman } = dialevalJson(['correlate', run]).rows.find(({ metric }) => metric === 'rouge_l');
      expect((await texts('#ratings .caption'))[0]).toContain(`Spearman ${spearman.toFixed(2)}`);
    },
    SLOW,
  );

  test(
    'leads from a system to a dialog to its turns',
    async () => {
      const { page, faults, texts } = await open(file);
      await page.getByRole('button', { name: 'generic' }).click();
      expect(await page.getByLabel('System', { exact: true }).inputValue()).toBe('generic');
      await page.getByLabel('Metric', { exact: true }).selectOption('length');
      await page.getByLabel('Order').selectOption('Highest first');
      const lengths = (await texts('.dialogs .score')).map(Number);
      expect(lengths).toHaveLength(8);
      expect(lengths).toEqual(lengths.toSorted((a, b) => b - a));

      await page.getByLabel('Containing').fill('LAID OFF');
      await page.locator('.dialogs summary').click();
      await page.locator('.transcript').waitFor();
      expect(await texts('.said > small')).toEqual([
        'Partner',
        'Turn 1',
        'Reference',
        'Partner',
        'Turn 2',
        'Reference',
      ]);
      expect(faults).toEqual([]);
    },
    SLOW,
  );

  test(
    "keeps users' text as text",
    async () => {
      const text = `</script><script>alert(1)</script><!-- <img src=x onerror=alert(2)> $& "50% & _x_" a|b`;
      const rows = times(8, (i) => ({
        system: i % 2 ? text : '__proto__',
        agent: `${text}${i % 4}`,
        dialog: `${text}${i}`,
        context: text,
        response: text + ' word'.repeat(i),
        reference: text,
        ratings: { [text]: i },
      }));
      const { page, faults, texts } = await open(
        write('odd.html', await report(rows, { metrics: 'rouge_l', title: `</title>${text}` })),
      );
      await page.getByLabel('Order').selectOption('As in the input');
      await page.locator('.dialogs summary').first().click();
      await page.locator('.transcript').waitFor();
      expect(await page.title()).toBe(`</title>${text}`);
      expect(await texts('#leaderboard tbody th')).toEqual(['__proto__', text]);
      expect(await texts('.words')).toEqual([text, text, text]);
      expect(await page.locator('img, script').count()).toBe(2);
      expect(faults).toEqual([]);
    },
    SLOW,
  );

  test(
    'opens for a single unrated turn',
    async () => {
      const { faults, texts } = await open(
        write('one.html', await report([{ response: '' }], { metrics: 'length,distinct_2' })),
      );
      expect(await texts('#ratings p')).toEqual(['This run has no human ratings.']);
      expect(faults).toEqual([]);
    },
    SLOW,
  );
});
