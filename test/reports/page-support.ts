import { report } from '../../src/commands/report.js';
import { write } from '../support/files.js';

export const pageOf = async (input, options) => write('report.html', await report(input, options));
export const texts = (page, selector) => page.locator(selector).allTextContents();
export const numbers = async (page, selector) => (await texts(page, selector)).map(Number);
export const control = (page, label) => page.getByLabel(label, { exact: true }).first();
export const link = (page, name) => page.getByRole('link', { name, exact: true }).first();
export const wholeDialog = (page) => page.locator('#turns').getByRole('button', { name: 'Whole dialog' });
