import { expect, test } from '@jest/globals';
import { cellWidth, fold } from '../../src/reports/formats/cell-width.js';

test.each([
  ['plain', 5],
  ['cafe\u0301', 4],
  ['客服', 4],
  ['𠮷野家', 6],
  ['🤖', 2],
  ['❤️', 2],
  ['👍🏽', 2],
  ['🇫🇷', 2],
  ['👩‍💻', 2],
  ['می\u200cروم', 5],
])('%s takes %i columns', (text, columns) => {
  expect(cellWidth(text)).toBe(columns);
});

test.each([
  ['one two three four', ['one two', 'three', 'four']],
  ['a 🤖 is no wider', ['a 🤖 is', 'no', 'wider']],
  ['abcdefghij k', ['abcdefg', 'hij k']],
  ['🇫🇷🇩🇪🇮🇹🇪🇸', ['🇫🇷🇩🇪🇮🇹', '🇪🇸']],
])('%s is folded into seven columns', (text, lines) => {
  expect(fold(text, 7)).toEqual(lines);
});
