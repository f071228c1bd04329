import type { Run } from '../../scoring/run.js';
import type { FileTable } from '../../scoring/saved/table-file.js';
import type { Cell, Table } from '../table.js';

/** Saves each table as `NAME.arrow` with the result's signatures, and the result itself as `result.json`. A `run` adds its table of turns. */
export async function saveTables(
  folder: string,
  tables: Record<string, Table>,
  result: { signatures?: Record<string, string> },
  parquet = false,
  run?: Run,
): Promise<void> {
  const { saveResult } = await import('../../scoring/saved/save.js');
  const { valueTable } = await import('../../scoring/saved/value-tables.js');
  const metadata = { signatures: JSON.stringify(result.signatures ?? {}) };
  const fileTable = (table: Table): FileTable<readonly Cell[]> => ({
    columns: table.columns.map(({ name, type }, at) => ({ name, type, get: (row) => row[at] })),
    metadata,
    rows: () => table.rows(),
  });
  await saveResult<unknown>(
    folder,
    {
      ...Object.fromEntries(Object.entries(tables).map(([name, table]) => [name, fileTable(table)])),
      ...(run && { turns: valueTable(run, 'turn', metadata) }),
    },
    result,
    parquet,
  );
}
