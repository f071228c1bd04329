import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, jest, test } from '@jest/globals';
import { zipSync } from 'fflate';
import { LIMITS } from '../../src/readers/limits.js';
import { fixture, write } from '../support/files.js';
import { plain, read, readText, responses } from './support.js';

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });

describe('blank, null and missing responses', () => {
  test.each([
    ['a.jsonl', [{ response: '' }, { response: '  ' }, { response: 'x' }]],
    ['a.csv', 'id,response\n1,\n2,  \n3,x\n'],
    ['a.csv', 'response\n""\n  \nx\n'],
    ['a.txt', '\n  \nx\n'],
  ])('blank ones are turns in %s', async (name, content) => {
    expect(responses(await readText(name, content))).toEqual(['', '  ', 'x']);
  });

  test.each([
    ['{"response": null}', /a\.jsonl:3: "response" is null/],
    ['{"response": NaN}', /a\.jsonl:3: "response" is null/],
    ['{"reply": "hi"}', /a\.jsonl:3: "response" is missing \(found "reply": try --map response=reply\)/],
    ['{"response": ["a", "b"]}', /a\.jsonl:3: "response" must be text, not a list/],
    ['{"chat": [{"role": "user"}]}', /a\.jsonl:3: .*try --map messages=chat/],
    ['{"response": "cut', /a\.jsonl:3: not valid JSON/],
    ['{"messages": [{"role": "assistant", "content": null}]}', /a\.jsonl:3: "content" is null/],
    ['{"messages": [{"role": "user", "content": "hi"}]}', /a\.jsonl:3: no message is from the agent/],
  ])('%s is an error with its line', async (line, message) => {
    await expect(readText('a.jsonl', `{"response": "x"}\n\n${line}\n`)).rejects.toThrow(message);
  });

  test('lines are counted through indented JSON and cells with line breaks', async () => {
    await expect(readText('a.json', JSON.stringify([{ response: 'x' }, {}], null, 1))).rejects.toThrow(/a\.json:5:/);
    await expect(readText('a.csv', 'turn,response\r\n1,"a\r\nb"\r\n\r\nx,c\r\n')).rejects.toThrow(/a\.csv:5: "turn"/);
  });

  test('Excel for Mac ends rows with CR, and lines in a cell with LF', async () => {
    expect(responses(await readText('a.csv', 'response\rHi\r"a\nb"\r'))).toEqual(['Hi', 'a\nb']);
  });

  test('an empty line in a single column is pointed out', async () => {
    expect((await readText('a.csv', 'response\na\n\nb\n')).notes).toMatch(/empty lines are not rows/);
  });

  test('None, NA, null and 3 in a CSV are text', async () => {
    expect(responses(await readText('a.csv', 'id,response\n1,None\n2,NA\n3,null\n4,3\n'))).toEqual([
      'None',
      'NA',
      'null',
      '3',
    ]);
  });

  test.each([
    ['a.jsonl', ''],
    ['a.jsonl', '\n \n'],
    ['a.json', '[]'],
    ['a.csv', 'id,response\n'],
    ['a.csv', '\n'],
    ['a.txt', ''],
  ])('an empty %s is an error', async (name, content) => {
    await expect(readText(name, content)).rejects.toThrow(/there are no rows/);
  });
});

describe('the gold text is never scored as the response', () => {
  test.each([
    ['a.jsonl', [{ response: 'ok' }, { response: 'gold', generation: 'system' }], /:2: "response" and "generation"/],
    ['a.csv', 'Response,Prediction\ngold,system\n', /"Response" and "Prediction"/],
    ['a.csv', 'output,hypothesis\na,b\n', /"output" and "hypothesis"/],
    ['a.csv', 'response,Response\na,b\n', /"response" and "Response"/],
    [
      'a.json',
      JSON.stringify([{ dialogue_id: 1, annotations: {}, response: 'gold', prediction: 'x' }]),
      /"response" and "prediction"/,
    ],
    [
      'a.jsonl',
      [{ messages: [user('hi'), assistant('gold')], prediction: 'x' }],
      /"prediction" and the last of "messages"/,
    ],
  ])('two candidates in %s are both named', async (name, content, message) => {
    await expect(readText(name, content)).rejects.toThrow(message);
  });

  test('ESConv is ESConv in a table too', async () => {
    const { turns } = await readText('a.csv', 'sample_id,post,response,generation\n0,hi,gold,system\n');
    expect(turns).toMatchObject([{ response: 'system', references: ['gold'] }]);
  });

  test('--map settles it', async () => {
    const { turns } = await read([{ response: 'gold', generation: 'system' }], {
      map: ['response=generation', 'reference=response'],
    });
    expect(turns).toMatchObject([{ response: 'system', references: ['gold'] }]);
  });

  test('an answer beside messages that await one is the response', async () => {
    const corpus = await read([{ messages: [user('a'), assistant('gold'), user('b')], output: 'system' }]);
    expect(plain(corpus)).toMatchObject([{ response: 'system', context: ['partner: a', 'agent: gold', 'partner: b'] }]);
  });

  test("dialeval's own names win over the usual ones, with a note", async () => {
    const { turns, notes } = await read([
      { response: 'a', output: 'b', system: 's', model: 'm', reference: 'r', gold: 'g' },
    ]);
    expect(turns).toMatchObject([{ response: 'a', references: ['r'], meta: { output: 'b', model: 'm', gold: 'g' } }]);
    expect(notes).toMatch(/"response" is scored, not "output"/);
  });
});

describe('columns', () => {
  test('usual names are found in any case, and shown', async () => {
    const corpus = await readText('a.csv', 'MODEL, Prompt ,Hypothesis,Ref 2,Ref 1\nm,hi,a,r2,r1\n');
    expect(plain(corpus)).toMatchObject([
      { system: 'm', context: ['partner: hi'], response: 'a', references: ['r1', 'r2'] },
    ]);
    expect(corpus.notes).toMatch(/--map response=Hypothesis --map context=Prompt --map system=MODEL/);
  });

  test('two candidates for any role are an error, which --map ROLE= also settles', async () => {
    const rows = [{ response: 'a', target: 'x', gold: 'y' }];
    await expect(read(rows)).rejects.toThrow(/"target" and "gold" could each be the reference/);
    expect((await read(rows, { map: ['reference='] })).turns[0].references).toEqual([]);
  });

  test('a column of numbers is a rating only when named as one', async () => {
    const content = 'response,latency,warmth,rating.fluency,code\na,120,4,"[1, 2]",007\n';
    const [turn] = (await readText('a.csv', content, { ratingColumns: ['Warmth'] })).turns;
    expect(turn.ratings).toEqual({ Warmth: [4], fluency: [1, 2] });
    expect(turn.meta).toEqual({ latency: 120, code: '007' });
  });

  test.each([[{ map: ['reference=gould'] }], [{ ratingColumns: ['gould'] }]])(
    'a misspelt column in %j is an error',
    async (options) => {
      await expect(read([{ response: 'a', gold: 'b' }], options)).rejects.toThrow(/no row has the column "gould"/);
    },
  );

  test('ratings that are not numbers are left out and counted', async () => {
    const { turns, notes } = await read([{ response: 'a', ratings: { x: [4, '5', 'N/A', null, 'good'], y: [] } }]);
    expect(turns[0].ratings).toEqual({ x: [4, 5], y: [] });
    expect(notes).toMatch(/not numbers: 1 \(the first on line 1: "good"\)/);
  });

  test('BOM, CRLF, semicolons, a rating 3,5 and an id 007', async () => {
    const corpus = await readText('a.csv', '\ufeffid;response;rating.empathy\r\n007;Well, well;3,5\r\n');
    expect(plain(corpus)).toMatchObject([{ dialog: '007', response: 'Well, well', ratings: { empathy: [3.5] } }]);
  });
});

describe('ids', () => {
  test('a number stays its text', async () => {
    const ids = ['9007199254740993', '9007199254740992', '1.10', '1.1', '7'];
    const { turns } = await readText('a.jsonl', ids.map((id) => `{"id": ${id}, "response": "1 \\" 2"}\n`).join(''));
    expect(turns.map(({ id }) => id)).toEqual(ids);
  });

  test('__proto__ and ../x are plain text', async () => {
    const line =
      '{"system": "../x", "dialog": "__proto__", "response": "a", "__proto__": 1, "ratings": {"__proto__": 2}}';
    const [turn] = (await readText('a.jsonl', line)).turns;
    expect([turn.dialog.agent.system.name, turn.dialog.name]).toEqual(['../x', '__proto__']);
    expect([Object.entries(turn.meta), Object.entries(turn.ratings)]).toEqual([
      [['__proto__', 1]],
      [['__proto__', [2]]],
    ]);
  });

  test('names of systems that differ by a slip are pointed out', async () => {
    const { notes } = await read(['Bot', 'bot', 'bot2'].map((system) => ({ system, response: 'a' })));
    expect(notes).toMatch(/^"Bot" and "bot" are read as different systems/);
  });

  test('duplicate keys are an error that names both lines', async () => {
    await expect(readText('a.csv', 'id,response\n1,a\n1,b\n')).rejects.toThrow(/a\.csv:3: .* already at .*a\.csv:2/);
  });
});

describe('no row vanishes behind a quote', () => {
  test('in EmpatheticDialogues, where nothing is quoted', async () => {
    const rows = ['c,1,sad,p,1,"Hi_comma_ you,,', 'c,2,sad,p,2,"one,,', 'c,3,sad,p,1,so",,', 'c,4,sad,p,2,two,,,ninth'];
    const corpus = await readText(
      'a.csv',
      `conv_id,utterance_idx,context,prompt,speaker_idx,utterance,selfeval,tags\n${rows.join('\n')}\n`,
    );
    expect(responses(corpus)).toEqual(['"one', 'two']);
    expect(corpus.turns[0].context.text).toBe('"Hi, you');
  });

  test.each([
    ['a.csv', 'id,response\n1,a\n2,"b\n3,c\n'],
    ['a.csv', 'id,response\n1,a\n2,"b\n3,c\n4,"d" he said\n'],
    ['a.tsv', 'id\tresponse\n1\ta\n2\t"b\n3\tc"\n'],
  ])('elsewhere a stray one is an error, even under --skip-invalid: %s %j', async (name, content) => {
    await expect(readText(name, content, { skipInvalid: true })).rejects.toThrow(/sv:3: a double quote opens a cell/);
  });

  test('two that pair up in a CSV are pointed out', async () => {
    expect((await readText('a.csv', 'id,response,ref\n1,"a,x\n2,b",y\n')).notes).toMatch(/is a quote astray/);
  });

  test('quotes within a line are text, and TSV can be read without quoting', async () => {
    expect(responses(await readText('a.csv', 'id,response\n1,say "hi"\n2,"Hi" he said\n'))).toEqual([
      'say "hi"',
      '"Hi" he said',
    ]);
    const content = 'id\tresponse\n1\t"b\n2\tc"\n';
    expect(responses(await readText('a.tsv', content, { inputFormat: 'tsv-unquoted' }))).toEqual(['"b', 'c"']);
  });

  test.each([
    ['1,a,b\n2,Well, well,b\n', /:3: this row has 4 cells and the header 3/],
    ['1,a,b\n2,a\n', /:3: this row has 2 cells/],
    ['1,a,b\nid,response,ref\n2,a,b\n', /:3: the header is repeated/],
    ['1,a,b\nTotal,,1\n', /:3: this looks like a row of totals/],
    ['no.,(text),-\n1,a,b\n', /:2: this looks like a row of units/],
  ])('a row that is no turn is an error: %j', async (rows, message) => {
    await expect(readText('a.csv', `id,response,ref\n${rows}`)).rejects.toThrow(message);
  });
});

describe('speakers', () => {
  const posts = [
    { id: 1, conversation_id: 1, speaker: 'ann', text: 'root', reply_to: null },
    { id: 2, conversation_id: 1, speaker: 'bob', text: 'left', reply_to: 1 },
    { id: 3, conversation_id: 1, speaker: 'bob', text: 'right', reply_to: 1 },
  ];

  test('unknown ones are never guessed', async () => {
    await expect(read(posts)).rejects.toThrow(/"ann", "bob": use --agent-speaker/);
    expect(responses(await read(posts.slice(0, 2), { agentSpeaker: 'first' }))).toEqual(['root']);
  });

  test('in a thread that branches, a context is the way to the reply', async () => {
    expect(plain(await read(posts, { agentSpeaker: 'Bob' }))).toMatchObject([
      { response: 'left', context: ['partner: root'] },
      { response: 'right', context: ['partner: root'] },
    ]);
  });

  test('the role system is a prompt, unless it is named as the agent', async () => {
    const rows = [{ messages: [user('hi'), { role: 'system', content: 'hello' }] }];
    await expect(read(rows)).rejects.toThrow(/--agent-speaker/);
    expect(responses(await read(rows, { agentSpeaker: 'system' }))).toEqual(['hello']);
  });

  test('a long name of a system is not taken for a prompt', async () => {
    const system = 'Nucleus Decoding (p = 0.3)';
    expect(plain(await read([{ system, messages: [assistant('a')] }]))[0].system).toBe(system);
  });

  test('tool traffic and thinking in parts are not speech', async () => {
    const messages = [
      user('hi'),
      assistant([{ type: 'thinking', thinking: 'hm' }, { type: 'text', text: 'Wait.' }, { type: 'tool_use' }]),
      user([{ type: 'tool_result', content: '42' }]),
      assistant('Done.'),
    ];
    expect(responses(await read([{ messages }]))).toEqual(['Wait. Done.']);
  });
});

describe('bytes', () => {
  const ascii = '{"response": "plain words"}\n';
  const latin = Buffer.from('{"response": "café au lait"}\n', 'latin1');

  test('undecodable ones are an error with their line', async () => {
    const late = Buffer.concat([Buffer.from(ascii.repeat(20_000)), latin]);
    await expect(readText('a.jsonl', late)).rejects.toThrow(/a\.jsonl:20001: these bytes are not utf-8.*--encoding/);
    expect(responses(await readText('a.jsonl', late, { encoding: 'windows-1252' })).at(-1)).toBe('café au lait');
    await expect(readText('a.jsonl', latin, { encoding: 'utf-8' })).rejects.toThrow(/a\.jsonl:1:/);
  });

  test('a U+FFFD that a model wrote is text', async () => {
    expect(responses(await readText('a.jsonl', [{ response: 'a \ufffd b' }]))).toEqual(['a \ufffd b']);
  });

  test.each(['stream.arrow', 'turns.arrow', 'turns.parquet', 'turns.xlsx'])(
    '%s without its end is an error',
    async (name) => {
      const cut = readFileSync(fixture('formats', name)).subarray(0, -30);
      await expect(readText(name, cut)).rejects.toThrow(/not a readable/);
    },
  );

  test('a gzip file that is cut short is an error', async () => {
    await expect(readText('a.jsonl.gz', gzipSync(ascii.repeat(100)).subarray(0, -5))).rejects.toThrow(/cut short/);
  });

  test('a file of no known format is not taken for plain text', async () => {
    await expect(readText('config.yaml', 'rate: 0.1\n')).rejects.toThrow(/--input-format/);
    await expect(readText('a.txt', '1\thello\n2\tthere\n')).rejects.toThrow(/table with no header/);
    expect(responses(await readText('a.txt', '[laughs] yes,no\nok\n'))).toEqual(['[laughs] yes,no', 'ok']);
  });
});

describe('limits', () => {
  const long = 'a'.repeat(17 * 2 ** 20);

  test.each([
    ['a.jsonl', '{"response": "', 1],
    ['a.json', '[\n{"response": "', 2],
    ['a.csv', 'id,response\n1,', 2],
  ])('a row of %s that is too long is refused', async (name, start, line) => {
    const lowered = jest.replaceProperty(LIMITS, 'record', 2 ** 17);
    await expect(readText(name, start + long.slice(0, 2 ** 18))).rejects.toThrow(
      `:${line}: this row is over the limit`,
    );
    lowered.restore();
  });

  test.each([
    ['a.jsonl', () => `{"response": "${long.slice(0, 1e6 + 1)}"}`, /:1: "response" is over the limit of 1,000,000/],
    ['a.json', () => '['.repeat(100_000), /:1: .* limit of 500 levels/],
    ['a.jsonl', () => `{"response": "a", "x": ${'['.repeat(501)}${']'.repeat(501)}}`, /:1: .* limit of 500 levels/],
    ['a.txt.gz', () => gzipSync('\n'.repeat(300_000)), /limit of 200 times its size/],
    ['a.txt.gz', () => gzipSync(long), /limit of 200 times its size/],
  ])('%s past one is refused', async (name, make, message) => {
    await expect(readText(name, make())).rejects.toThrow(message);
  });

  test('a workbook is measured before it is unpacked', async () => {
    const lowered = jest.replaceProperty(LIMITS, 'workbook', 2 ** 20);
    const zip = zipSync({ 'xl/workbook.xml': new Uint8Array(2 ** 21) });
    await expect(read(write('a.xlsx', zip))).rejects.toThrow(/limit of 1 MB/);
    lowered.restore();
  });
});
