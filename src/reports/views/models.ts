import type { CacheState } from '../../scoring/cache/folder.js';
import type { CheckedModels, ModelList } from '../../models/inventory.js';
import type { Column, Output } from '../table.js';

const MODEL: Column = { name: 'model', type: 'text', key: true };
const STATUS: Column = { name: 'status', type: 'text' };

const megabytes = (name: string, label: string): Column => ({
  name,
  label,
  type: 'number',
  show: (bytes) => (bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0),
});

export function listOutput(list: ModelList): Output {
  const columns: Column[] = [MODEL, megabytes('bytes', 'MB'), STATUS, { name: 'terms', type: 'text' }];
  const rows = list.rows.map(({ model, bytes, status, terms }) => [model, bytes, status, terms]);
  const uses = list.rows.map(({ used_by }) => used_by.join(', '));
  return {
    json: list,
    tables: [{ columns, rows: () => rows }],
    csv: {
      columns: [...columns, { name: 'used_by', type: 'text' }],
      rows: () => rows.map((row, index) => [...row, uses[index]]),
    },
    footer: [
      ...list.rows.flatMap(({ model, note }) => (note ? [`${model}: ${note}`] : [])),
      `Downloads are kept in ${list.folder}.`,
    ],
  };
}

export function checkedOutput(checked: CheckedModels): Output {
  const columns: Column[] = [MODEL, { name: 'digest', type: 'text' }, megabytes('bytes', 'MB'), STATUS];
  const rows = checked.rows.map(({ model, digest, bytes, status }) => [model, digest, bytes, status]);
  return { json: checked, tables: [{ columns, rows: () => rows }] };
}

export function cacheOutput(state: CacheState): Output {
  const columns: Column[] = [
    { name: 'entries', type: 'integer' },
    megabytes('bytes', 'MB'),
    megabytes('limit_bytes', 'limit in MB'),
  ];
  return {
    json: { schema: 1, ...state },
    tables: [{ columns, rows: () => [[state.entries, state.bytes, state.limit_bytes]] }],
    footer: [`The score cache is in ${state.folder}.`],
  };
}
