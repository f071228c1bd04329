import { expect, test } from '@jest/globals';
import { terminal } from '../../src/reports/formats/terminal.js';

Object.defineProperty(process.stdout, 'columns', { value: 15 });

/** The lines below the heading, of a table whose first column has room for twelve. */
function linesOf(texts) {
  const columns = [
    { name: 'a', type: 'text', key: true },
    { name: 'n', type: 'integer' },
  ];
  const table = { columns, rows: () => texts.map((text) => [text, 1]) };
  return [...terminal({ json: {}, tables: [table] })].join('').trimEnd().split('\n').slice(2);
}

test.each([
  ['plain', 5],
  ['￥100', 5],
  ['cafe\u0301', 4],
  ['客服', 4],
  ['𠮷野家', 6],
  ['🤖', 2],
  ['❤️', 2],
  ['👍🏽', 2],
  ['🇫🇷', 2],
  ['👩‍💻', 2],
])('%s takes %i columns', (text, columns) => {
  expect(linesOf([text, 'abcdefgh'])).toEqual([`${text}${' '.repeat(10 - columns)}1`, 'abcdefgh  1']);
});

test.each([
  ['one two three four', ['one two       1', 'three four']],
  ['a 🤖 is no wider', ['a 🤖 is no    1', 'wider']],
  ['abcdefghijklmno p', ['abcdefghijkl  1', 'mno p']],
  ['客服客服客服客服', ['客服客服客服  1', '客服']],
  ['a🇫🇷🇩🇪🇮🇹🇪🇸🇫🇷🇩🇪', ['a🇫🇷🇩🇪🇮🇹🇪🇸🇫🇷   1', '🇩🇪']],
])('%s is folded, and nothing is cut', (text, lines) => {
  expect(linesOf([text])).toEqual(lines);
});

test('the rows of a page line up with its widest, wherever that is', () => {
  expect(linesOf([...Array(30).fill('a'), 'abcd'])).toEqual([...Array(30).fill('a     1'), 'abcd  1']);
});
