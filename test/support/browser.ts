import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, afterEach, beforeAll, describe, expect } from '@jest/globals';
import { chromium } from 'playwright-core';
import { ROOT } from './files.js';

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

export const describeInBrowser = CHROMIUM ? describe : describe.skip;

/**
 * Starts one browser for a suite, and gives the function that opens a file in it. A test fails if its pages write to
 * the console, raise an error or an alert, or ask for anything but themselves.
 */
export function useBrowser() {
  let browser, context;
  const faults = [];
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: CHROMIUM, args: QUIET });
    context = await browser.newContext({ offline: true });
    context.setDefaultTimeout(20_000);
  });
  afterEach(async () => {
    for (const page of context.pages()) await page.close();
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  return async function open(path, { address = '', width = 1280, colorScheme = 'light' } = {}) {
    const page = await context.newPage();
    const url = pathToFileURL(path).href;
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => faults.push(message.text()));
    page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on('request', (request) => request.url().split('#')[0] === url || faults.push(request.url()));
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    await page.goto(url + address);
    await page.locator('main, svg').first().waitFor();
    return page;
  };
}

/** Moves the focus to an element with the Tab key, and within a plot with the arrow keys. */
async function reach(target) {
  for (let presses = 0; presses < 200; presses++) {
    const key = await target.evaluate((element) => {
      const focused = document.activeElement;
      if (focused === element) return undefined;
      if (focused.closest('svg')?.contains(element)) return 'ArrowRight';
      const isBehind = focused.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_PRECEDING;
      return isBehind ? 'Shift+Tab' : 'Tab';
    });
    if (!key) return;
    await target.page().keyboard.press(key);
  }
  throw new Error(`the keyboard does not reach ${target}`);
}

export const MOUSE = {
  name: 'mouse',
  press: (target) => target.click(),
  tick: (box) => box.click(),
  type: (field, text) => field.fill(text),
  async choose(select, label) {
    await select.focus();
    await select.selectOption({ label });
  },
};

const strike = (key) => async (target) => {
  await reach(target);
  await target.page().keyboard.press(key);
};

export const KEYBOARD = {
  name: 'keyboard',
  press: strike('Enter'),
  tick: strike('Space'),
  async type(field, text) {
    await reach(field);
    await field.page().keyboard.type(text);
  },
  async choose(select, label) {
    await reach(select);
    const steps = await select.evaluate(
      ({ options, selectedIndex }, wanted) => [...options].findIndex(({ text }) => text === wanted) - selectedIndex,
      label,
    );
    for (let step = 0; step < Math.abs(steps); step++)
      await select.page().keyboard.press(steps > 0 ? 'ArrowDown' : 'ArrowUp');
  },
};

/** What axe-core rates as serious or critical. */
export async function accessibilityFaults(page) {
  await page.evaluate(readFileSync(join(ROOT, 'node_modules/axe-core/axe.min.js'), 'utf8'));
  const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"], preload: false })');
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}
