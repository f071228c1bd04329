/** Reading what was said, and following it to its cause. `report-page.test.ts` runs these in its browser. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { report } from '../../src/commands/report.js';
import { score } from '../../src/commands/score.js';
import { times, words } from '../meta/simulation.js';
import { accessibilityFaults } from '../support/browser.js';
import { scratch } from '../support/files.js';
import { control, link, numbers, pageOf, texts, wholeDialog } from './page-support.js';

const AS_WRITTEN = [
  '12500.',
  '5*12 = 60 or 6*12 = 72',
  'Traceback (most recent call last):\n  File "a/__init__.py", line 3, in __init__\n    f(*args, **kwargs)\n      ^^^^',
  'SELECT COUNT(*), SUM(*) and (a+b)*(c+d)*(e), or 2**3 + 4**2',
  '> 5 items\n>>> x',
  '# of items: 4',
  '| a | b |\n|---|---|\n| 1 | 2 | 3 |',
  "don`t or can't or won`t",
];
const LISTS = '1. one\n1. two\n7) three\n\n- 5 degrees\n+ 3';
const TABLE = `| Language | Speakers | Countries | Writing | Classification |\n|---|---|---|---|---|\n| Portuguese | 2,321 | Mozambique | Alphabet | International |`;
const PIECES = [
  '*,**,_,__,~~,`,```,# ,## ,> ,- ,+ ,1. ,12) ,|,\n|---|---|\n,---',
  '\n,\n,\n\n, , ,    ,\\,[,](,),<b>,&amp;,=,.,0,7,12500,word,Été,你好',
].flatMap((list) => list.split(','));
const RANDOM = fc.sample(
  fc
    .array(fc.constantFrom(...PIECES), { minLength: 3, maxLength: 30, size: 'max' })
    .map((all) => `${all.join('')} end`),
  { seed: 32, numRuns: 300 },
);

/** Whether the middle of an element is on the screen, with nothing over it. */
const isInView = (element) => {
  const { x, y, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
};
const topOf = async (locator) => (await locator.boundingBox()).y;
/** Waits for the frames in which a scroll ends. */
const settled = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

async function saved(rows, options) {
  const out = join(scratch(), 'old-run');
  await score(rows, { ...options, out });
  return out;
}

export function describeJobs(open) {
  const files = {};

  describe('what was said', () => {
    beforeAll(async () => {
      const replies = [...AS_WRITTEN, LISTS, 'It is **very** good.', ...RANDOM];
      files.said = await pageOf(
        replies.map((response) => ({ response })),
        { metrics: 'length', raw: true },
      );
    });

    test('is shown with every digit, sign and word', async () => {
      const page = await open(files.said, { address: '#order=input&turnsShown=400' });
      const shown = await page.locator('#turns .reply > .words').allInnerTexts();
      expect(shown.slice(0, AS_WRITTEN.length)).toEqual(AS_WRITTEN);
      expect(shown[AS_WRITTEN.length].split(/\s+/)).toEqual(LISTS.split(/\s+/));
      const tokensOf = (text) => text.match(/[\p{L}\p{N}]+|[+=<>&\\_.]/gu);
      expect(shown.slice(-RANDOM.length).map(tokensOf)).toEqual(RANDOM.map(tokensOf));
      // Some of the random replies are rendered, and not merely shown as typed.
      expect(await page.locator('#turns .words :is(em, strong, code, pre, li)').count()).toBeGreaterThan(50);
    });

    test('is found by a search as it is rendered, and Back brings a cleared search back', async () => {
      const page = await open(files.said, { address: '#at=turns' });
      const search = control(page, 'Search');
      await search.fill('very good');
      expect((await texts(page, '#turns mark')).join('')).toBe('very good');
      await search.fill('');
      await page.goBack();
      expect(await search.inputValue()).toBe('very good');
      await search.press('End');
      for (let key = 0; key < 9; key++) await search.press('Backspace');
      await page.goBack();
      expect([await search.inputValue(), ...(await texts(page, '#turns [role=status]'))]).toEqual([
        'very good',
        '1 turn matches the search.',
      ]);
    });

    test('has each sentence marked that a metric quotes, with a key', async () => {
      const response =
        'Parcels take 2 days. You **fool** [1]; say "sorry" now! Go away. Returns take 90 days. Write to ann@mail.org today. The sign says "Open';
      const evidence = [
        'this is abusive: "You fool; say "sorry" now!", "Go away."',
        'no source supports "Returns take 90 days." (the closest is "Parcels take 2 days.")',
        'find {"Parcels":2} was not called',
        'it gives "Write to ann@mail.org today."',
        'the reply breaks off: "The sign says "Open"',
      ];
      // The error stands in for a model's evidence: every finding is marked by one rule.
      const page = await open(await pageOf([{ response, error: evidence.join('; ') }], { metrics: 'failed' }));
      expect((await texts(page, '#turns u')).join('')).toBe(
        'You fool [1]; say "sorry" now!Go away.Returns take 90 days.Write to ann@mail.org today.The sign says "Open',
      );
      expect(await page.locator('#turns .key').innerText()).toBe("A metric's evidence quotes this");

      const rows = [{ response: 'It costs $12 for 120 days, or $45.', knowledge: ['It costs $12.'] }];
      const values = await open(await pageOf(rows, { metrics: 'unsupported_values' }));
      expect(await texts(values, '#turns u')).toEqual([expect.stringMatching(/^120/), '$45']);
    });
  });

  describe.each([1280, 360])('the view, %i pixels wide,', (width) => {
    beforeAll(async () => {
      const rows = times(120, (i) => ({
        system: i < 60 ? 'a' : 'b',
        dialog: `d${Math.floor((i % 60) / 12)}`,
        context: `prompt ${i % 60}`,
        response: words(1 + (i % 60)),
      }));
      files.view ??= await pageOf(rows, { metrics: 'length,repetition', primary: 'length' });
    });

    test('is the same after a reload and behind a link', async () => {
      const page = await open(files.view, { width });
      async function expectSameView(selector) {
        await settled(page);
        const top = await topOf(page.locator(selector));
        expect(await page.locator(selector).evaluate(isInView)).toBe(true);
        const address = page.url();
        await page.reload();
        expect(await topOf(page.locator(selector))).toBeCloseTo(top, -1);
        return { top, address };
      }
      await page.locator('#correlations').evaluate((section) => section.scrollIntoView({ block: 'center' }));
      await expectSameView('#correlations h2');
      await wholeDialog(page).nth(8).click();
      await expectSameView('.current .reply');
      await page.locator('#turns .more').click();
      expect(
        await page.evaluate('[...document.activeElement.parentNode.children].indexOf(document.activeElement)'),
      ).toBe(20);
      const row = '#turns .rows > :nth-child(21)';
      const { top, address } = await expectSameView(row);
      const tab = await open(files.view, { width, address: new URL(address).hash });
      expect(await topOf(tab.locator(row))).toBeCloseTo(top, -1);
    });

    test("shows a late turn of a whole dialog, and then a system's worst turns", async () => {
      const page = await open(files.view, { width, address: '#at=turns&order=best' });
      const current = async () => [
        await page.locator('.current .reply').evaluate(isInView),
        ...(await texts(page, '.current .reply > small')),
      ];
      await wholeDialog(page).first().click();
      expect(await current()).toEqual([true, 'Turn 12']);
      await link(page, 'a').click();
      expect((await numbers(page, '#turns .score')).slice(0, 3)).toEqual([1, 2, 3]);
      await page.locator('#side-by-side').getByRole('link', { name: 'Whole dialog' }).nth(11).click();
      expect(await current()).toEqual([true, 'Turn 12']);
    });
  });

  describe('a check', () => {
    const metrics = 'length,rouge_l,expectations,repetition';
    const row = (id) => ({ id, context: `prompt ${id}`, response: 'one two three', reference: 'one two three' });
    const call = (fields) => ({
      expect: { contains: ['three'] },
      knowledge: ['Ask eve@mail.org'],
      tool_calls: [{ name: 'find', arguments: { order: 7, who: 'joe@mail.org' }, ...fields }],
    });
    const old = times(30, (id) => ({
      ...row(id),
      ...(id === 25 && call({ result: '{"price":1.10,"card":4111111111111111}' })),
    }));
    let baseline;
    beforeAll(async () => {
      baseline = await saved(old, { metrics });
      const rows = old
        .slice(1)
        .map((each) => (each.id >= 10 && each.id < 24 ? { ...each, reference: undefined } : each));
      rows[24] = { ...row(25), response: 'one two', ...call({ error: 'No account for kim@mail.org' }) };
      rows.push(row(30), { ...row(31), expect: { contains: ['four'] } });
      files.pull = await pageOf(rows, { baseline });
    });
    const panelOf = async (page, name) => {
      const panel = page.locator('details.check', { has: page.getByText(`${name} of input`, { exact: true }) });
      if (!(await panel.evaluate(({ open }) => open))) await panel.locator('> summary').click();
      return panel;
    };

    test('leads to its turns, whether they are new, missing, or have lost their value', async () => {
      const page = await open(files.pull);
      const follow = async (name, count) => {
        await (await panelOf(page, name)).getByRole('link', { name: 'All its turns' }).click();
        return (await texts(page, '#old-and-new .rows > li > .context .words')).slice(0, count).sort();
      };
      expect(await follow('expectations', 2)).toEqual(['prompt 25', 'prompt 31']);
      expect(await follow('turns', 1)).toEqual(['prompt 0']);
      expect(await follow('rouge_l', 14)).toEqual(times(14, (i) => `prompt ${10 + i}`));
      expect(await page.locator('#old-and-new [role=status]').textContent()).toContain(
        '14 turns without a value at the right, and 2 turns that the baseline lacks, and 1 turn that the new run lacks',
      );
    });

    test("shows a turn's knowledge, calls and errors, old beside new and masked, and leads to its dialog", async () => {
      const page = await open(files.pull);
      const cited = (await panelOf(page, 'expectations')).locator('.rows > li', { hasText: 'prompt 25' });
      const sideOf = async (place) =>
        (await cited.locator('.reply').nth(place).locator('details .words').allInnerTexts()).map((text) =>
          text.replace(/ #\d+/g, ''),
        );
      const given = ['Ask [an e-mail address]', 'find({\n  "order": 7,\n  "who": "[an e-mail address]"\n})'];
      expect(await texts(cited, '.score')).toEqual(['1.000 → 0.0000']);
      expect(await sideOf(0)).toEqual([...given, '{\n  "price": 1.10,\n  "card": [a card number]\n}']);
      expect(await sideOf(1)).toEqual([...given, 'No account for [an e-mail address]']);
      expect(await accessibilityFaults(page)).toEqual([]);
      await cited.getByRole('link', { name: 'Whole dialog' }).click();
      expect(await texts(page, '.transcript .reply > .words')).toEqual(['one two']);
      expect(await page.locator('body').textContent()).not.toMatch(/@mail\.org|4111111111111111/);
    });

    test('names its two runs, and refuses one run on both sides', async () => {
      expect(await texts(await open(files.pull), '.runs bdi')).toEqual(['the input', baseline]);
      for (const command of [report, score])
        await expect(command(`${baseline}/.`, { baseline })).rejects.toThrow(/is also the run to check/);
    });

    test('that is a gate opens on its metric and its turns', async () => {
      const rows = times(8, (id) => ({ ...row(id), response: words(id < 2 ? 30 + id : 2) }));
      const page = await open(await pageOf(rows, { metrics: 'rouge_l', gate: 'length<=5' }));
      expect(await control(page, 'Metric').inputValue()).toBe('length');
      expect(await numbers(page, '#checks .score')).toEqual([31, 30]);
      await link(page, 'All its turns, the highest first').click();
      expect((await numbers(page, '#turns .score')).slice(0, 3)).toEqual([31, 30, 2]);
    });

    /** The words and numbers of a table that are broken over lines, or of which only a part can be seen. */
    const broken = (frame) => {
      frame.scrollIntoView({ block: 'center' });
      const walker = document.createTreeWalker(frame, NodeFilter.SHOW_TEXT);
      const found = [];
      while (walker.nextNode()) {
        const node = walker.currentNode;
        const cell = node.parentElement.closest('th, td');
        for (const { 0: word, index } of node.data.matchAll(/[\p{L}\d.,]+/gu)) {
          const range = new Range();
          range.setStart(node, index);
          range.setEnd(node, index + word.length);
          const [{ left, right, top }, ...more] = range.getClientRects();
          const seen = [left + 1, right - 1].filter((x) => cell.contains(document.elementFromPoint(x, top + 5)));
          if (more.length > 0 || (seen.length === 1 && getComputedStyle(cell).opacity !== '0')) found.push(word);
        }
      }
      return found;
    };

    test('and other wide tables show whole words and numbers, and say that there is more', async () => {
      const [pull, said] = [
        await open(files.pull, { width: 360 }),
        await open(await pageOf([{ response: TABLE }], { metrics: 'length' }), { width: 360 }),
      ];
      for (const [page, section] of [
        [pull, '#checks'],
        [pull, '#leaderboard'],
        [said, '#turns'],
      ]) {
        await page.bringToFront();
        const frame = page.locator(`${section} .scrolls`);
        const more = page.locator(section).getByRole('button', { name: /^[1-9] more columns? →/ });
        await more.click();
        for (const by of [0, 23, 31, 999]) {
          await frame.evaluate((element, left) => element.scrollBy(left, 0), by);
          await settled(page);
          expect(await frame.evaluate(broken)).toEqual([]);
        }
        expect(await more.count()).toBe(0);
      }
    });
  });

  test('says where few turns pair, where ranks come from a test at equal size, and whether the lead holds', async () => {
    const rows = [
      ...times(20, (id) => ({ system: 'small', id, response: `a${id} b${id} c${id}` })),
      ...times(100, (id) => ({ system: 'large', id: id + 17, response: `the same ${id % 2}` })),
    ];
    const page = await open(await pageOf(rows, { metrics: 'distinct_1,repetition' }));
    expect(await page.locator('#side-by-side [role=status]').textContent()).toMatch(
      /^Only 3 of 100 turns can be paired/,
    );
    expect(await page.locator('.lead').textContent()).toMatch(
      /lead of small over large is significant.*tests at equal size/,
    );
    await control(page, 'Metric').selectOption('repetition');
    expect(await page.locator('.lead').textContent()).toMatch(/is not significant \(corrected p = 1.000\)\.$/);
  });

  describe('with repeats of a 0/1 metric', () => {
    // Of three repeats, the dialogs pass 3, 2 and 0.
    const rows = [3, 2, 0].flatMap((passes, dialog) =>
      times(3, (agent) => ({
        agent,
        dialog: `d${dialog}`,
        response: agent < passes ? 'yes' : 'no',
        expect: { contains: ['yes'] },
      })),
    );
    beforeAll(async () => void (files.repeats = await pageOf(rows, { metrics: 'expectations,length' })));

    test('saves a plot with a scale from 0 to 1, and counts', async () => {
      const page = await open(files.repeats);
      const [file] = await Promise.all([
        page.waitForEvent('download'),
        page.locator('#distributions figure button').click(),
      ]);
      const labels = Array.from(
        readFileSync(await file.path(), 'utf8').matchAll(/>([^<]+)<\/text>/g),
        ([, text]) => text,
      );
      expect(labels.sort()).toEqual(['0', '0%', '1', '100%', '4', '5', 'expectations', 'input']);
    });

    test('shows pass^k, and leads to the dialogs that pass only sometimes', async () => {
      const page = await open(files.repeats);
      // (1 + 2/3) / 3, (1 + 1/3) / 3 and 1 / 3.
      expect(await texts(page, '#repeats tbody td')).toEqual(['3', '0.5556', '0.4444', '0.3333']);
      await link(page, 'd1').click();
      expect(await texts(page, '#turns .reply > .words')).toEqual(['no', 'yes', 'yes']);
    });
  });
}
