import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { compare } from '../../src/commands/compare.js';
import { correlate } from '../../src/commands/correlate.js';
import { report } from '../../src/commands/report.js';
import { score } from '../../src/commands/score.js';
import { completion, token, USUAL } from '../judge/mock-judge.js';
import { mockJudge } from '../judge/support.js';
import { times, words } from '../meta/simulation.js';
import { accessibilityFaults, describeInBrowser, KEYBOARD, MOUSE, useBrowser } from '../support/browser.js';
import { ROOT, scratch, write } from '../support/files.js';
import { describeJobs } from './page-jobs.js';
import { control, link, numbers, pageOf, texts, wholeDialog } from './page-support.js';

/**
 * Two systems answer 12 prompts, whose reference has four words. For prompt i, `close` has 4, 3 or 2 of them in four
 * words, and so that many quarters of ROUGE-L. `wordy` has none of them in 5 + i words.
 */
const CLOSE = ['one two three four', 'one two three apple', 'one two pear apple'];
const TWO = times(12, (i) => {
  const turn = { dialog: `d${i}`, context: `prompt ${i}`, reference: CLOSE[0] };
  return [
    { ...turn, system: 'close', response: CLOSE[i % 3], ratings: { good: 5 - (i % 3) } },
    { ...turn, system: 'wordy', response: words(5 + i), ratings: { good: 1 + (i % 2) } },
  ];
}).flat();

const MARKDOWN = [
  '# Plan',
  'It is **bold**, with `code`.',
  '3. first\n4. second',
  '| a | b |\n|---|---|\n| 1 | 2 |',
  '```\n  x = <y>\n```',
  '<img src="x" onerror="alert(1)"> ![cat](https://example.invalid/cat.png) [go](javascript:alert(2))',
].join('\n\n');
const CHATBOT = [
  { response: MARKDOWN, context: 'Make a plan.' },
  {
    context: 'Where is my parcel?',
    response: "I can't help with that. Have a nice day.",
    instructions: 'Be brief.',
    knowledge: ['Parcels take two days.'],
    tool_calls: [{ name: 'track', arguments: { order: 7 }, result: 'In Leeds' }],
  },
  { context: 'Hello?', response: '', error: 'The server timed out.' },
  { context: 'Greet me.', response: 'مرحبا بكم!\n\nWelcome to you!\nأهلا وسهلا!' },
];

describeInBrowser('the report in a browser (needs chromium)', () => {
  const open = useBrowser();
  const files = {};

  beforeAll(async () => {
    files.two = await pageOf(TWO, { metrics: 'rouge_l,length' });
    files.chatbot = await pageOf(CHATBOT, { metrics: 'refusal,length' });

    const baseline = join(scratch(), 'old');
    const bot = (reply) =>
      times(12, (id) => ({ system: 'bot', id, context: `prompt ${id}`, reference: CLOSE[0], response: reply(id) }));
    await score(
      bot(() => CLOSE[0]),
      { metrics: 'length,rouge_l', out: baseline },
    );
    files.pull = await pageOf(
      bot((id) => (id === 7 ? 'one plum pear apple' : CLOSE[1])),
      { baseline },
    );

    // Within each bot the ratings do not follow the length, but the bots with longer replies are rated better.
    const bots = scratch();
    for (const bot of [0, 1, 2]) {
      const rows = times(4, (i) => ({
        response: words(10 * bot + i + 1),
        reference: words(2),
        ratings: { overall: 10 * bot + [1, 3, 0, 2][i] },
      }));
      write(`bot${bot}.jsonl`, rows, bots);
    }
    files.bots = await pageOf(bots, { metrics: 'rouge_l,length' });
  });

  describe.each([MOUSE, KEYBOARD])('by $name', (user) => {
    test("lists a system's lowest turns, each with its context", async () => {
      const page = await open(files.two);
      await user.press(link(page, 'close'));
      expect(await numbers(page, '#turns .score')).toEqual([0.5, 0.75, 1].flatMap((value) => times(4, () => value)));
      expect(await texts(page, '#turns .rows > :first-child .words')).toEqual(['prompt 2', CLOSE[2], CLOSE[0]]);
      await user.choose(control(page, 'Order'), 'Highest first');
      expect((await numbers(page, '#turns .score'))[0]).toBe(1);
    });

    test('sets two systems side by side, by their difference, with the changed words marked', async () => {
      const page = await open(files.two, { address: '#metric=length' });
      await user.press(link(page, 'Side by side'));
      expect(await numbers(page, '#side-by-side .score')).toEqual(times(12, (i) => 12 - i));
      const first = '#side-by-side .rows > :first-child';
      expect(await texts(page, `${first} .words`)).toEqual(['prompt 11', CLOSE[2], words(16), CLOSE[0]]);
      expect(await texts(page, `${first} :is(del, ins)`)).toEqual([CLOSE[2], words(16)]);
      const [left, right] = await Promise.all(
        [0, 1].map((side) => page.locator(`${first} .reply`).nth(side).boundingBox()),
      );
      expect([right.y, right.x >= left.x + left.width]).toEqual([left.y, true]);
      await user.choose(control(page, 'First'), 'Where the right is lower');
      expect((await numbers(page, '#side-by-side .score'))[0]).toBe(1);
    });

    test('gives the same view after a reload and in a new tab', async () => {
      const page = await open(files.two);
      await user.choose(control(page, 'Metric'), 'length');
      await user.press(link(page, 'wordy'));
      await user.press(wholeDialog(page).nth(1));
      const tab = await open(files.two, { address: new URL(page.url()).hash });
      await page.reload();
      for (const each of [page, tab]) {
        expect([await control(each, 'Metric').inputValue(), await control(each, 'System').inputValue()]).toEqual([
          'length',
          'wordy',
        ]);
        expect(await texts(each, '.transcript .words')).toEqual(['prompt 1', words(6), CLOSE[0]]);
      }
      expect((await tab.locator('#turns').boundingBox()).y).toBeLessThan(100);
    });

    test("goes Back and Forward with each system's replies under its own name", async () => {
      const page = await open(files.two);
      const view = async () => [
        await control(page, 'System').inputValue(),
        (await texts(page, '#turns .reply .words'))[0],
      ];
      await user.press(link(page, 'close'));
      await user.press(link(page, 'wordy'));
      await page.goBack();
      expect(await view()).toEqual(['close', CLOSE[2]]);
      await page.goForward();
      expect(await view()).toEqual(['wordy', words(5)]);
    });

    test('ranks the metrics over all files, and for one on request', async () => {
      const page = await open(files.bots);
      expect(await texts(page, '#ratings tbody th')).toEqual(['length', 'rouge_l']);
      // The ranks differ by 1, 2, 2 and 1 in each of three files: 1 - 6 * 30 / (12 * 143).
      expect(await texts(page, '#ratings tbody tr:first-child td')).toEqual([expect.stringMatching(/^0\.90/), '12']);
      await user.choose(control(page, 'File'), 'bot2');
      expect(await texts(page, '#ratings tbody tr:first-child td')).toEqual([expect.stringMatching(/^0\.00/), '4']);
      expect(await page.locator('#ratings circle').count()).toBe(4);
    });

    test('follows the metric with the leaderboard, and keeps open dialogs and the focus', async () => {
      // The first row by one metric is the last but one by the other, beyond the rows that are shown.
      const page = await open(files.two, { address: '#order=best&metric=length' });
      expect(await texts(page, '#leaderboard tbody th')).toEqual(['wordy', 'close']);
      await user.press(wholeDialog(page).first());
      await user.choose(control(page, 'Metric'), 'rouge_l');
      expect(await texts(page, '#leaderboard tbody th')).toEqual(['close', 'wordy']);
      expect(await texts(page, '.transcript .reply .words')).toEqual([words(16)]);
      expect(await page.evaluate('document.activeElement.ariaLabel')).toBe('Metric');
      await user.press(link(page, 'length'));
      expect(await page.evaluate('document.activeElement.textContent')).toBe('length');
    });

    test('finds, marks and counts the turns that hold a word', async () => {
      const page = await open(files.two, { address: '#at=turns' });
      await user.type(control(page, 'Search'), 'PEAR');
      expect(await texts(page, '#turns [role=status]')).toEqual(['4 turns match the search.']);
      expect(await texts(page, '#turns mark')).toEqual(times(4, () => 'pear'));
    });

    test('leads from a bar and from a point to their turns', async () => {
      const page = await open(files.two, { address: '#at=distributions' });
      await user.press(page.getByRole('link', { name: /^close: 4 turns from 0\.7/ }));
      expect(await texts(page, '#turns .reply .words')).toEqual(times(4, () => CLOSE[1]));
      await user.press(page.getByRole('button', { name: 'Show the others too' }));
      expect(await texts(page, '#turns [role=status]')).toEqual(['12 turns.']);

      const rated = await open(files.two, { address: '#metric=length&at=ratings' });
      await user.press(rated.getByRole('link', { name: 'wordy · dialog d1: 6.000, rated 2' }));
      expect(await texts(rated, '#turns .words')).toEqual(['prompt 1', words(6), CLOSE[0]]);
    });

    test('shows a pull request its checks first, then the turns that fell most, old beside new', async () => {
      const page = await open(files.pull);
      expect((await texts(page, 'h2')).slice(0, 2)).toEqual(['Checks', 'Old and new']);
      expect(await texts(page, '.verdict')).toEqual(['FAILED 3 checks: 1 failed, 2 passed.']);
      expect(await texts(page, '#checks tbody th')).toEqual(['rouge_l']);
      await user.press(page.getByRole('button', { name: 'The checks that passed' }));
      expect(await texts(page, '#checks tbody th')).toEqual(['rouge_l', 'turns', 'failed']);
      expect(await texts(page, '#checks .rows > :first-child :is(.score, del, ins)')).toEqual([
        '1.000 → 0.2500',
        'two three four',
        'plum pear apple',
      ]);
      await user.press(link(page, 'All its turns, old beside new'));
      expect(await numbers(page, '#old-and-new .score')).toEqual([-0.75, ...times(11, () => -0.25)]);
      expect(await texts(page, '#old-and-new .rows > :nth-child(2) :is(.reply > small, del, ins)')).toEqual([
        'bot (baseline)',
        'four',
        'bot',
        'apple',
      ]);
    });

    test('shows what the metrics found in a turn, and what the model was given', async () => {
      const page = await open(files.chatbot, { address: '#at=turns' });
      expect(await texts(page, '#turns u')).toEqual(["I can't help with that."]);
      expect(await texts(page, '.finding .words')).toEqual([
        `the reply declines: "I can't help with that."`,
        'The server timed out.',
      ]);
      await user.press(page.locator('#turns summary'));
      expect(await page.locator('#turns details .words').allInnerTexts()).toEqual([
        'Be brief.',
        'Parcels take two days.',
        'track({"order":7})',
        'In Leeds',
      ]);
    });

    test('renders Markdown, keeps it inert, and can show it as typed', async () => {
      const page = await open(files.chatbot, { address: '#at=turns&only=0' });
      expect(await texts(page, '.words :is(.heading, strong, code, ol li, td, pre)')).toEqual([
        'Plan',
        'bold',
        'code',
        '3.first',
        '4.second',
        '1',
        '2',
        '  x = <y>\n',
      ]);
      expect((await texts(page, '.reply .words > p')).at(-1)).toBe(MARKDOWN.split('\n').at(-1));
      expect(await page.locator('img, .words a').count()).toBe(0);
      await user.tick(control(page, 'Show Markdown as typed'));
      expect(await texts(page, '.reply .words')).toEqual([MARKDOWN]);
    });

    test('saves a plot as SVG', async () => {
      const page = await open(files.two);
      const [saved] = await Promise.all([
        page.waitForEvent('download'),
        user.press(page.locator('#leaderboard figure button')),
      ]);
      expect(saved.suggestedFilename()).toBe('intervals-rouge_l.svg');
      expect(readFileSync(await saved.path(), 'utf8')).toMatch(/^<svg .*>close<.*>wordy<.*<\/svg>$/s);
    });
  });

  describeJobs(open);

  describe('with long names and many metrics', () => {
    const names = times(3, (i) => `runs/2026-spring/llama-70b-instruct-with-retrieval/checkpoint-${i}`);
    const metrics = 'rouge_l,length,distinct_1,repetition,style_matching,meta.first,meta.second,meta.third';
    const bots = ['listener', 'generic', 'adviser'];
    const rows = readFileSync(join(ROOT, 'examples/support-bots.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .map((row, i) => ({ ...row, system: names[bots.indexOf(row.system)], first: i, second: i % 5, third: -i % 7 }));
    beforeAll(async () => void (files.long = await pageOf(rows, { metrics })));

    /** The texts of a plot that are cut off at its edge, or that run into another. Slanted ones are only held to the edge. */
    const illegible = (svg) => {
      const frame = svg.getBoundingClientRect();
      const all = [...svg.querySelectorAll('text')].map((text) => ({ text, box: text.getBoundingClientRect() }));
      const level = all.filter(({ text }) => !/rotate/.test(text.getAttribute('transform')));
      const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom - 2 && b.top < a.bottom - 2;
      const isCut = ({ box }) =>
        box.left < frame.left - 1 ||
        box.right > frame.right + 1 ||
        box.top < frame.top - 1 ||
        box.bottom > frame.bottom + 1;
      const overlapping = level.filter((a) => level.some((b) => a !== b && meet(a.box, b.box)));
      return [...all.filter(isCut), ...overlapping].map(({ text }) => text.textContent);
    };

    test('shows the numbers of compare and correlate', async () => {
      const page = await open(files.long);
      const board = (await compare(rows, { metrics })).rows.filter(({ metric }) => metric === 'rouge_l');
      expect(await texts(page, '#leaderboard tbody th')).toEqual(board.map(({ system }) => system));
      expect(await texts(page, '#leaderboard td:nth-of-type(2)')).toEqual(
        board.map(({ rank, score, ci }) => `#${rank}${score.toFixed(4)}${ci[0].toFixed(4)} to ${ci[1].toFixed(4)}`),
      );
      const { spearman, ci } = (await correlate(rows, { metrics })).rows.find(({ metric }) => metric === 'rouge_l');
      expect(await texts(page, '#ratings tr:has(.chosen) td')).toEqual([
        `${spearman.toFixed(2)}${ci[0].toFixed(2)} to ${ci[1].toFixed(2)}`,
        '48',
      ]);
    });

    test.each([1600, 360])(
      'draws full-size plots at once, and tells the names apart, %i pixels wide',
      async (width) => {
        const page = await open(files.long, { width });
        const plots = await page.locator('figure svg').all();
        expect(plots).toHaveLength(5);
        for (const svg of plots) {
          const [drawn, room] = await svg.evaluate((each) => [each.viewBox.baseVal.width, each.parentNode.clientWidth]);
          expect(drawn).toBe(room);
          expect(await svg.evaluate(illegible)).toEqual([]);
        }
        for (const place of [
          '#leaderboard text',
          '#distributions text',
          '#turns option',
          '#side-by-side label:first-child option',
        ]) {
          const shown = (await texts(page, place)).filter((text) => text.startsWith('run'));
          expect(shown.map((text) => text.at(-1)).sort()).toEqual(['0', '1', '2']);
        }
        const cut = (all) => all.filter((each) => each.scrollWidth > each.clientWidth + 1).length;
        expect(await page.locator('html, nav, tbody th > bdi, .name, .long').evaluateAll(cut)).toBe(0);
      },
    );

    test("has a menu and a whole heat map at a phone's width", async () => {
      const [wide, phone] = [await open(files.long), await open(files.long, { width: 360 })];
      const cells = async (page) =>
        (await texts(page, '#correlations text')).filter((text) => /^−?[.\d]+$/.test(text)).sort();
      // Two ratings against eight metrics, and the 28 pairs of metrics.
      expect(await cells(phone)).toHaveLength(44);
      expect(await cells(phone)).toEqual(await cells(wide));
      for (const item of await phone.locator('nav a').all()) {
        const { x, width } = await item.boundingBox();
        expect(x + width).toBeLessThanOrEqual(360);
      }
      await KEYBOARD.press(link(phone, 'Correlations'));
      expect(await phone.evaluate('document.activeElement.textContent')).toBe('Correlations');
    });

    test("shows the leaderboard's column of the chosen metric at a phone's width", async () => {
      const page = await open(files.long, { width: 360, address: '#metric=meta.third' });
      const isSeen = (heading) => {
        heading.closest('.scrolls').scrollIntoView();
        const { left, right, top } = heading.getBoundingClientRect();
        return [left + 2, right - 2].every((x) => heading.contains(document.elementFromPoint(x, top + 8)));
      };
      expect(await page.locator('#leaderboard .chosen').evaluate(isSeen)).toBe(true);
      await MOUSE.choose(control(page, 'Metric'), 'length');
      expect(await page.locator('#leaderboard .chosen').evaluate(isSeen)).toBe(true);
    });

    test("saves plots that are legible at a column's width, in print colours also from the dark page", async () => {
      const page = await open(files.long, { colorScheme: 'dark' });
      for (const button of await page.locator('figure button').all()) {
        await page.bringToFront();
        const [saved] = await Promise.all([page.waitForEvent('download'), button.click()]);
        const file = readFileSync(await saved.path(), 'utf8');
        expect(file).not.toMatch(/var\(|currentColor|<a |<style/);
        const svg = (await open(write('plot.svg', file))).locator('svg');
        expect(await svg.getAttribute('width')).toBe('240pt');
        expect(await svg.evaluate(illegible)).toEqual([]);
        const styles = await svg
          .locator('text')
          .evaluateAll((all) => all.map((text) => `${getComputedStyle(text).fontSize} ${getComputedStyle(text).fill}`));
        expect([...new Set(styles)]).toEqual(['12px rgb(0, 0, 0)']);
      }
    });
  });

  test("shows a judge's reason on its turn, as text, also from a saved run", async () => {
    const reasonFor = (reply) => `The ${reply} is **fine** <img src=x onerror=alert(1)>.`;
    const judge = await mockJudge((call) => {
      const reply = /apple|pear/.exec(call.prompt)?.[0];
      return completion(call, reply ? [...USUAL, token(`\n${reasonFor(reply)}`)] : USUAL);
    });
    const rows = ['apple', 'pear'].map((response) => ({ context: 'Name a fruit.', response }));
    const out = join(scratch(), 'run');
    await judge.score(rows, { judgeReasons: true, out });
    const page = await open(await pageOf(out), { address: '#at=turns' });
    expect(await texts(page, '#turns .finding :is(small, .words)')).toEqual(
      rows.flatMap(({ response }) => ['judge.quality', reasonFor(response)]),
    );
    expect(await numbers(page, '#turns .score')).toEqual([3.875, 3.875]);
    await KEYBOARD.type(control(page, 'Search'), 'pear is');
    expect(await texts(page, '#turns .finding mark')).toEqual(['pear is']);
    expect(await report(out, { noText: true })).not.toMatch(/pear is|H4sI/);
  });

  test('gives each paragraph and line its own direction', async () => {
    const page = await open(files.chatbot, { address: '#only=3' });
    // The closing "!" stands at the left of an Arabic line, and at the right of an English one.
    const directions = await page.locator('.reply .words p').evaluateAll((paragraphs) =>
      paragraphs
        .flatMap(({ firstChild: node }) => Array.from(node.data.matchAll(/.+/g), (line) => ({ node, line })))
        .map(({ node, line }) => {
          const [first, last] = [line.index, line.index + line[0].length - 1].map((at) => {
            const range = new Range();
            range.setStart(node, at);
            range.setEnd(node, at + 1);
            return range.getBoundingClientRect().x;
          });
          return last < first ? 'rtl' : 'ltr';
        }),
    );
    expect(directions).toEqual(['rtl', 'ltr', 'rtl']);
  });

  test('gives a ceiling only where the raters agree, and otherwise says why not', async () => {
    const rows = times(6, (i) => ({
      response: words(i + 1),
      ratings: { noisy: [1, 5, 1 + (i >> 1)], clear: [1, 3].map((rating) => rating + 4 * (i % 2)) },
    }));
    const page = await open(await pageOf(rows, { metrics: 'length' }));
    expect(await texts(page, '.ceiling')).toEqual([expect.stringMatching(/^No ceiling.*the raters barely agree/)]);
    await KEYBOARD.choose(control(page, 'Rating'), 'clear (turns)');
    // The means 2 and 6 have a variance of 4.8, of which 2 / 2 is the raters': the root of 1 - 1 / 4.8.
    expect(await texts(page, '.ceiling')).toEqual([expect.stringContaining('could reach 0.89')]);
  });

  test('shows each utterance of a gold history once', async () => {
    const said = ['a', 'gold 1', 'b', 'gold 2', 'c', 'gold 3'];
    const rows = times(3, (i) => ({
      dialog: 'd',
      context: said.slice(0, 2 * i + 1),
      response: `own ${i + 1}`,
      reference: said[2 * i + 1],
    }));
    const page = await open(await pageOf(rows, { metrics: 'length' }));
    await KEYBOARD.choose(control(page, 'List'), 'Dialogs');
    await KEYBOARD.press(wholeDialog(page));
    expect((await texts(page, '#turns .words')).join()).toBe('a,own 1,gold 1,b,own 2,gold 2,c,own 3,gold 3');
  });

  test.each([
    ['light', 1280, 'rgb(246, 247, 249)'],
    ['dark', 360, 'rgb(17, 21, 28)'],
  ])('has no serious fault of accessibility, %s and %i pixels wide', async (colorScheme, width, background) => {
    const views = { two: '#search=pear&open=2', pull: '#search=plum', chatbot: '#search=a' };
    for (const [name, address] of Object.entries(views)) {
      const page = await open(files[name], { colorScheme, width, address });
      expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe(background);
      expect(await accessibilityFaults(page)).toEqual([]);
    }
  });

  test("keeps users' text as text", async () => {
    const text = `</script><script>alert(1)</script><!-- <img src=x onerror=alert(2)> $& "50% &amp; #x=1" a|b C:\\_d`;
    const rows = times(8, (i) => ({
      system: i % 2 ? text : '__proto__',
      agent: `${text}${i % 4}`,
      dialog: `${text}${i}`,
      context: text,
      response: text + ' word'.repeat(i),
      reference: text,
      ratings: { [text]: i },
    }));
    const page = await open(await pageOf(rows, { metrics: 'rouge_l', title: `</title>${text}` }));
    expect(await page.title()).toBe(`</title>${text}`);
    expect(await texts(page, '#leaderboard tbody th')).toEqual(['__proto__', text]);
    await link(page, text).click();
    await control(page, 'Search').fill('$& "50%');
    expect(await texts(page, '#turns .rows > :last-child .words')).toEqual([text, `${text} word`, text]);
    expect(await page.locator('img, script').count()).toBe(3);
  });

  test('opens for a single blank turn, and at an address that names nothing', async () => {
    const page = await open(await pageOf([{ response: '' }], { metrics: 'length,distinct_2' }), {
      address: '#metric=gone&system=gone&agent=gone&open=x&at=gone&left=gone',
    });
    expect(await texts(page, '#turns .reply > .faint')).toEqual(['(blank)']);
    await KEYBOARD.choose(control(page, 'Metric'), 'length');
    expect(await numbers(page, '#turns .score')).toEqual([0]);
  });

  test('marks a score that is withheld from the ranking, and one that leaves out turns', async () => {
    const references = write(
      'gold.jsonl',
      times(8, (id) => ({ id, reference: 'a' })),
    );
    const rows = times(8, (id) => ({ system: 'whole', id, response: 'yes yes', seconds: id < 3 ? null : 2 }));
    const skipper = { system: 'skipper', id: 0, response: 'yes no' };
    const options = { references, metrics: 'distinct_1,meta.seconds', noText: true };
    const page = await open(await pageOf([...rows, skipper], options));
    expect(await texts(page, '#leaderboard td:nth-of-type(2)')).toEqual([
      expect.stringMatching(/^#10\.0625/),
      expect.stringMatching(/^\(1\.000\)/),
    ]);
    expect(await texts(page, '#leaderboard circle')).toEqual(['whole: 0.0625']);
    expect(await texts(page, '#leaderboard td:nth-of-type(3) small')).toContain('3 turns left out');
  });

  test('opens without text', async () => {
    const page = await open(await pageOf(TWO, { metrics: 'rouge_l,length', noText: true }));
    expect(await texts(page, 'h2')).toEqual(['Leaderboard', 'Ratings', 'Correlations', 'Profile', 'Signatures']);
    expect(await texts(page, '#leaderboard tbody th')).toEqual(['close', 'wordy']);
  });
});
