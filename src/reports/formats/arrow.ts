import type { FileTable } from '../../scoring/saved/table-file.js';
import type { Cell, Table } from '../table.js';

/** Saves each table as `NAME.arrow` with the result's signatures, and the result itself as `result.json`. */
export async function saveTables(
  folder: string,
  tables: Record<string, Table>,
  result: { signatures?: Record<string, string> },
  parquet = false,
): Promise<void> {
  const { saveResult } = await import('../../scoring/saved/save.js');
  const fileTable = (table: Table): FileTable<readonly Cell[]> => ({
    columns: table.columns.map(({ name, type }, at) => ({ name, type, get: (row) => row[at] })),
    metadata: { signatures: JSON.stringify(result.signatures ?? {}) },
    rows: () => table.rows(),
  });
  await saveResult(
    folder,
    Object.fromEntries(Object.entries(tables).map(([name, table]) => [name, fileTable(table)])),
    result,
    parquet,
  );
}
