import type { BaselinesResult } from '../../analysis/baselines/baselines.js';
import { tableOf } from '../records.js';
import type { Output } from '../table.js';

export function baselinesOutput(result: BaselinesResult): Output {
  const { rows, train, encoders = {}, candidates } = result;
  const table = tableOf('Baselines', rows, [
    { name: 'system', type: 'text', key: true, of: (row) => row.system },
    { name: 'turns', type: 'integer', of: (row) => row.turns },
    { name: 'file', type: 'text', of: (row) => row.file },
  ]);
  const footer = [
    `The training set has ${train} replies.`,
    ...Object.entries<string>(encoders).map(([kind, name]) => `Retrieval's ${kind} similarity: ${name}.`),
    ...(candidates === undefined ? [] : [`${candidates} is input for "dialeval rerank".`]),
  ];
  return { json: result, tables: [table], footer };
}
