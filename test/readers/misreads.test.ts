import { describe, expect, test } from '@jest/globals';
import { strToU8, zipSync } from 'fflate';
import { write } from '../support/files.js';
import { read, readText, responses, score } from './support.js';

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const references = ({ turns }) => turns.map((turn) => turn.references);

/** A workbook of one sheet. A cell is a text, null, or its own attributes and content. */
function workbook(rows) {
  const cell = (value, place) => {
    if (value === null) return '';
    return `<c r="${place}"${value.xml ?? ` t="inlineStr"><is><t>${value}</t></is>`}</c>`;
  };
  const data = rows.map(
    (cells, row) => `<row r="${row + 1}">${cells.map((each, at) => cell(each, 'ABC'[at] + (row + 1))).join('')}</row>`,
  );
  const schema = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const parts = {
    'xl/workbook.xml': `<workbook xmlns:r="${schema}"><sheets><sheet name="S" sheetId="1" r:id="r1"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships><Relationship Id="r1" Type="${schema}/worksheet" Target="worksheets/sheet1.xml"/></Relationships>`,
    'xl/worksheets/sheet1.xml': `<worksheet><sheetData>${data.join('')}</sheetData></worksheet>`,
  };
  return write('a.xlsx', zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]))));
}

describe('messages that await a response', () => {
  const messages = [user('a'), assistant('gold'), user('b')];
  const answered = { messages, response: 'x' };

  test('an empty cell is a blank response', async () => {
    const cell = `"${JSON.stringify(messages).replaceAll('"', '""')}"`;
    expect(responses(await readText('a.csv', `messages,response\n${cell},x\n${cell},\n`))).toEqual(['x', '']);
  });

  test.each([
    [[answered, { messages, response: null }], /:2: "response" is null/],
    [[{ messages, response: { words: 2 } }], /:1: "response" must be text, not an object/],
    [[{ messages: [assistant('a')], response: ['x'] }], /:1: .*could each be the response/],
    [[answered, { messages }], /:2: .*response that line 1 has is missing/],
    [[{ messages }, answered], /:1: .*response that line 2 has is missing/],
  ])('the history is never scored in its place (%#)', async (rows, message) => {
    await expect(readText('a.jsonl', rows)).rejects.toThrow(message);
  });

  test('--map response= reads whole dialogs, and so does FED with a null response', async () => {
    expect(responses(await read([{ messages, response: null }], { map: ['response='] }))).toEqual(['gold']);
    const fed = { context: 'User: a\nSystem: b\nUser: c', response: null, annotations: { x: [1] } };
    expect(responses(await read([fed]))).toEqual(['b']);
  });
});

describe('a key under another name', () => {
  const join = (side, content, options = {}) =>
    readText('sub.csv', 'sample_id,context,response\n1,p,a\n2,q,b\n', {
      [side]: write('side.csv', content),
      ...options,
    });
  const mapped = { map: ['id=sample_id'] };

  test('--map holds for the side files that have the column', async () => {
    expect(references(await join('references', 'sample_id,reference\n2,y\n1,x\n', mapped))).toEqual([['x'], ['y']]);
    expect(references(await join('references', 'id,reference\n2,y\n1,x\n', mapped))).toEqual([['x'], ['y']]);
    const { turns } = await join('ratings', 'sample_id,warmth\n2,5\n1,3\n', mapped);
    expect(turns.map(({ ratings }) => ratings)).toEqual([{ warmth: [3] }, { warmth: [5] }]);
  });

  test.each([
    ['Sample_ID,reference\n2,y\n1,x\n', /sub\.csv:2: .*"1" here, but "2" on its line 2 .*--map id=Sample_ID/],
    ['context,reference\nq,y\np,x\n', /sub\.csv:2: .*context ends with "p" here, but "q"/],
  ])('rows that disagree are not matched in order (%#)', async (content, message) => {
    await expect(join('references', content)).rejects.toThrow(message);
  });

  test('rows that agree are, with a note', async () => {
    const corpus = await join('references', 'sample_id,context,reference\n1.0,P.,x\n2.0,Q.,y\n');
    expect(references(corpus)).toEqual([['x'], ['y']]);
    expect(corpus.notes).toMatch(/matched in order/);
  });
});

describe('empty cells', () => {
  test('merged cells do not make up a system', async () => {
    const merged = workbook([
      ['system', 'response'],
      ['A', 'a'],
      [null, 'b'],
    ]);
    await expect(read(merged)).rejects.toThrow(/a\.xlsx:3: the system is empty.*merged cells/);
  });

  test.each([
    ['dialog,response\nd,a\n,b\n', /:3: the dialog is empty here, but named on line 2/],
    ['system,response\n,a\nA,b\n', /:2: the system is empty here, but named on line 3/],
    ['system,agent,response\nA,x,a\nB,,b\nA,,c\n', /:4: the agent is empty/],
  ])('%j is an error', async (content, message) => {
    await expect(readText('a.csv', content)).rejects.toThrow(message);
  });

  test('an empty column and a JSON row without the field keep the default', async () => {
    const names = ({ systems }) => systems.map(({ name }) => name);
    expect(names(await readText('a.csv', 'system,response\n,a\n,b\n'))).toEqual(['a']);
    expect(names(await readText('a.jsonl', [{ system: 's', response: 'a' }, { response: 'b' }]))).toEqual(['s', 'a']);
  });

  test('error cells and uncomputed formulas are pointed out', async () => {
    const { notes } = await read(
      workbook([
        ['id', 'response'],
        ['1', { xml: '><f>A1</f><v></v>' }],
        ['2', { xml: ' t="e"><v>#NAME?</v>' }],
      ]),
    );
    expect(notes).toMatch(/error cells or formulas.*: 2 \(the first on line 2\)/);
  });
});

describe('metadata in a table', () => {
  test('keeps what tells values apart', async () => {
    const cells = ['1.1', '1.10', '1,10', '1e3', '007', '0,125', '-0,5', '1,234', '12345678901234567890'];
    const { turns } = await readText('a.csv', `response;v\n${cells.map((cell) => `a;${cell}\n`).join('')}`);
    expect(turns.map(({ meta }) => meta.v)).toEqual([
      1.1,
      '1.10',
      '1.10',
      '1e3',
      '007',
      0.125,
      -0.5,
      '1,234',
      cells[8],
    ]);
  });

  test('is a metric with decimal commas', async () => {
    const result = await score(write('a.csv', 'response;judge\na;0,125\nb;0,50\n'), { metrics: ['meta.judge'] });
    expect(JSON.stringify(result)).toContain('"meta.judge":0.3125');
  });
});

describe('references', () => {
  test('a blank one is kept and counted', async () => {
    const corpus = await read([
      { response: 'a', reference: '' },
      { messages: [{ ...assistant('a'), reference: ' ' }] },
    ]);
    expect(references(corpus)).toEqual([[''], [' ']]);
    expect(corpus.notes).toMatch(/blank references.*: 2 /);
    const lines = await readText('hyp.txt', 'a\nb\n', { references: write('ref.txt', 'x\n\n') });
    expect(lines.notes).toMatch(/ref\.txt: blank references.*: 1 \(the first on line 2\)/);
  });

  test('numbered columns add to the main one, and a row with none is counted', async () => {
    const corpus = await readText('a.csv', 'response,reference,reference_2\na,x,y\nb,x,\nc,,\n');
    expect(references(corpus)).toEqual([['x', 'y'], ['x'], []]);
    expect(corpus.notes).toMatch(/empty reference cell.*: 1 \(the first on line 4\)/);
    expect(references(await read([{ response: 'a', gold: 'x', gold2: 'y' }]))).toEqual([['x', 'y']]);
  });
});

test('short names of systems are never taken for prompts', async () => {
  const names = ['Ours', 'Ours w/o emo.', 'Ours w/o pers.', 'You et al.'];
  const { systems } = await read(names.map((system) => ({ system, messages: [assistant('a')] })));
  expect(systems.map(({ name }) => name)).toEqual(names);
});

test('a prompt beside a context is pointed out', async () => {
  const { notes } = await read([{ context: 'a document', prompt: 'hi', response: 'a' }]);
  expect(notes).toMatch(/"context" is the context, not "prompt".*--map context=prompt/);
});
