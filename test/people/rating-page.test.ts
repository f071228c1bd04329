import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { compare, ratings } from '../../src/index.js';
import { compareOutput } from '../../src/reports/views/leaderboard.js';
import { accessibilityFaults, describeInBrowser, useBrowser } from '../support/browser.js';
import { scratch } from '../support/files.js';
import { bodyOf, NAMES, outputs, printed, study } from './support.js';

async function save(page, button, folder) {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: button }).click(),
  ]);
  const path = join(folder, download.suggestedFilename());
  await download.saveAs(path);
  return path;
}

describeInBrowser('the rating page (needs chromium)', () => {
  const open = useBrowser();

  test("takes three raters, with a reload, from a study to a table like StyEmp's Table 5", async () => {
    const rows = outputs(20, NAMES.slice(0, 2));
    const { out } = await study(rows, { rubric: ['empathy', 'personality'], items: 6 });
    const returned = scratch();
    for (const rater of [1, 2, 3]) {
      const page = await open(join(out, `rater-${rater}.html`), { width: rater === 3 ? 360 : 1280 });
      for (let item = 1; item <= 12; item++) {
        await page.getByText(`Item ${item} of 12`).waitFor();
        const isWarm = (await page.locator('.reply').textContent()).includes('Warm');
        await page.keyboard.press(String((isWarm ? 4 : 2) + Number(rater === 3)));
        if (item === 5) {
          await page.reload();
          await page.getByText('4 of 12 answered').waitFor();
          expect(await page.locator(':checked').count()).toBe(1);
        }
        await page.keyboard.press(isWarm ? '4' : '3');
        if (item === 1 && rater === 3) {
          expect(await accessibilityFaults(page)).toEqual([]);
          expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
        }
        await page.keyboard.press('Enter');
      }
      await save(page, 'Save answers', returned);
      if (rater === 1) expect(await accessibilityFaults(page)).toEqual([]);
      await page.close();
    }

    const options = {
      ratings: returned,
      metrics: 'rating.empathy,rating.personality',
      against: 'zebra_base',
      paper: true,
    };
    const table = await printed(compareOutput(await compare(rows, options), 'markdown'), 'markdown');
    expect(bodyOf(table)).toEqual([
      '| System | Empathy ↑ | Personality ↑ |',
      '| yak_ours | **4.33**† | **4.00**† |',
      '| zebra_base | 2.33 | 3.00 |',
    ]);
    expect(table).toContain('n = 6 turns per system');
    const { raters } = await ratings(returned);
    expect(raters.map(({ rater, count, time }) => [rater, count, time > 0])).toEqual(
      [1, 2, 3].map((n) => [`rater-${n}`, 12, true]),
    );
  });

  test('asks which reply is better, keeps text as text, and lets a rater go back and save a part', async () => {
    const attack = '</script><img src="x" onerror="alert(1)"> ![cat](https://example.invalid/cat.png)';
    const rows = outputs(3, NAMES.slice(0, 2)).map((row) => ({ ...row, response: `${row.response} ${attack}` }));
    const { out } = await study(rows, { pairwise: true, raters: 1 });
    const page = await open(join(out, 'rater-1.html'), { colorScheme: 'dark' });
    const button = (name) => page.getByRole('button', { name });
    expect(await page.locator('.reply').first().textContent()).toContain('<img src="x"');
    await button('Next').click();
    await page.getByText('Answer every question').waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.getByLabel('Neither').click();
    await button('Next').click();
    await button('Back').click();
    await page.getByText('Item 1 of 3').waitFor();
    const isWarmFirst = (await page.locator('.reply').first().textContent()).includes('Warm');
    await page.getByLabel(isWarmFirst ? 'A is better' : 'B is better').click();
    const file = await save(page, 'Save so far', scratch());
    expect(readFileSync(file, 'utf8')).toMatch(/^item,rater,winner.quality,seconds\nt\w+-t\w+,rater-1,[ab],[\d.]+\n$/);
    expect((await ratings(rows, { ratings: file })).pairs).toMatchObject([
      { a: 'yak_ours', wins: 1, ties: 0, losses: 0 },
    ]);
  });
});
