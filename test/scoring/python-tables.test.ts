import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { LEVELS } from '../../src/hierarchy/levels.js';
import { fixture, scratch } from '../support/files.js';
import { scoreOf } from '../support/scores.js';

const READ = `
import json, sys
import pandas, pyarrow.ipc, pyarrow.parquet

def read(path):
    table = pyarrow.ipc.open_file(path + ".arrow").read_all()
    table.validate(full=True)
    return {
        "rows": table.to_pylist(),
        "parquet": pyarrow.parquet.read_table(path + ".parquet").to_pylist(),
        "pandas": len(pandas.read_feather(path + ".arrow")),
        "types": {field.name: str(field.type) for field in table.schema},
        "signatures": json.loads(table.schema.metadata[b"signatures"]),
    }

print(json.dumps([read(path) for path in sys.argv[1:]]))
`;

const { PYTHON } = process.env;
(PYTHON ? describe : describe.skip)('saved tables in pyarrow and pandas (needs $PYTHON)', () => {
  const input = fixture('saved-run-input.jsonl');
  const options = { metrics: 'length,distinct_1,rouge_l,intent,eacc', signals: 'input', parquet: true };
  const [run, empty] = [join(scratch(), 'run'), join(scratch(), 'empty')];
  let tables;

  beforeAll(async () => {
    await scoreOf(input, { ...options, out: run });
    await scoreOf(input, { ...options, out: empty, shard: '9/9' });
    const paths = [...LEVELS.map((level) => join(run, `${level}s`)), join(empty, 'systems')];
    tables = JSON.parse(execFileSync(PYTHON, ['-c', READ, ...paths], { encoding: 'utf8' }));
  });

  test.each(LEVELS.map((level, at) => [level, at]))("hold the JSON's values at %s level", async (level, at) => {
    const { rows, signatures } = await scoreOf(input, { ...options, parquet: false, level });
    expect(tables[at]).toMatchObject({
      pandas: rows.length,
      signatures,
      rows: rows.map(({ system, scores }) => ({ system, ...scores })),
    });
    expect(tables[at].parquet).toEqual(tables[at].rows);
  });

  test('hold texts, ratings, signals and metadata', () => {
    expect(tables[0].rows[0]).toMatchObject({ prompt: 'I lost my job.', 'rating.empathy': 4.5, 'meta.topic': 'work' });
    expect(tables[0].rows[2]).toMatchObject({
      id: '007',
      reference: ['Well done!'],
      'signal.er': 1,
      'meta.latency': 0.25,
    });
    expect(tables[1].rows[0]).toMatchObject({ closing: ['Thanks.'], 'rating.overall': 4.5 });
  });

  test('keep their types with a column of nulls, and with no rows', () => {
    const types = { system: 'string', turns: 'int64', length: 'double', eacc: 'double' };
    expect(tables[3]).toMatchObject({ types, rows: [{ eacc: null }, { eacc: null }] });
    expect(tables[4]).toMatchObject({ types, rows: [], parquet: [] });
  });
});

const READ_CALLS = `
import json, sys
import duckdb, pandas, polars, pyarrow.ipc

path, names = sys.argv[1], ["instructions", "knowledge", "tool_calls", "error"]
table = pyarrow.ipc.open_file(path + ".arrow").read_all()
table.validate(full=True)
duckdb.register("turns", table)
query = lambda source: [dict(zip(names, row)) for row in duckdb.sql(f"select {', '.join(names)} from {source}").fetchall()]
assert len(pandas.read_feather(path + ".arrow")) == len(table)
print(json.dumps({
    "stored": table["instructions"].chunk(0).dictionary.to_pylist(),
    "pyarrow": table.select(names).to_pylist(),
    "polars": polars.read_ipc(path + ".arrow").select(names).to_dicts(),
    "duckdb": query("turns"),
    "parquet": query(f"'{path}.parquet'"),
}))
`;

(PYTHON ? test : test.skip)(
  'calls are stored once, and read in pyarrow, Polars and DuckDB (needs $PYTHON)',
  async () => {
    const out = join(scratch(), 'run');
    const [instructions, tool_calls] = ['Be kind.', [{ name: 'look', result: 'sun' }]];
    const rows = [
      { response: 'a', instructions, knowledge: ['k', 'l'], tool_calls },
      { response: null, instructions, knowledge: ['k'], error: 'timeout' },
      { response: 'c' },
    ];
    await scoreOf(rows, { metrics: 'length', parquet: true, out });
    const calls = [
      { instructions, knowledge: ['k', 'l'], tool_calls: JSON.stringify(tool_calls), error: null },
      { instructions, knowledge: ['k'], tool_calls: null, error: 'timeout' },
      { instructions: null, knowledge: [], tool_calls: null, error: null },
    ];
    const tables = JSON.parse(execFileSync(PYTHON, ['-c', READ_CALLS, join(out, 'turns')], { encoding: 'utf8' }));
    expect(tables).toEqual({ stored: [instructions], pyarrow: calls, polars: calls, duckdb: calls, parquet: calls });
  },
);
