import type { RerankResult } from '../../analysis/rerank.js';
import type { Output, Table } from '../table.js';

export function rerankOutput(result: RerankResult): Output {
  const table: Table = {
    columns: [
      { name: 'id', type: 'text', key: true },
      { name: 'rank', type: 'integer', key: true },
      { name: 'index', type: 'integer' },
      { name: 'margin', type: 'number' },
      { name: 'response', type: 'text' },
    ],
    *rows() {
      for (const { id, candidates } of result.rows) {
        for (const { rank, index, margin, response } of candidates) yield [id, rank, index, margin, response];
      }
    },
  };
  return {
    json: result,
    tables: [table],
    footer: ["The smaller the margin, the nearer to the personality of the speaker's past responses."],
  };
}
