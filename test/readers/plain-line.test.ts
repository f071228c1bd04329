import { expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { cellsOfPlainLine } from '../../src/readers/containers/plain-line.js';

test('a plain line has the cells that csv-parse finds', () => {
  let plain = 0;
  const agrees = (line) => {
    const cells = cellsOfPlainLine(line, ',');
    if (cells) plain++;
    if (cells) expect([cells]).toEqual(parse(`${line}\n`, { relax_quotes: true, record_delimiter: '\n' }));
  };
  fc.assert(fc.property(fc.string({ unit: fc.constantFrom(...'a ,""'), maxLength: 12 }), agrees), {
    seed: 1,
    numRuns: 5000,
  });
  expect(plain).toBeGreaterThan(1000);
  expect(cellsOfPlainLine('1,"He said ""no, thanks""",', ',')).toEqual(['1', 'He said "no, thanks"', '']);
});
