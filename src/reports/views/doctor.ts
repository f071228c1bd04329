import type { DoctorResult, Trial } from '../../models/doctor/full-check.js';
import type { Column, Output, Table } from '../table.js';

const DIFFERENCE: Column = {
  name: 'difference',
  label: 'difference from CPU',
  type: 'number',
  show: (value) => value.toExponential(1),
};

export function doctorOutput(diagnosis: DoctorResult): Output {
  const { devices, auto, trials } = diagnosis;
  const machine: Table = {
    columns: [
      { name: 'machine', type: 'text', key: true },
      { name: 'value', type: 'text' },
    ],
    rows: () => [
      ['dialeval', diagnosis.dialeval],
      ['Node', `${diagnosis.node}, ${diagnosis.platform}`],
      ['onnxruntime', diagnosis.onnxruntime],
      ['processor', diagnosis.processor],
      ['threads', String(diagnosis.threads)],
      ['memory', `${(diagnosis.memory_bytes / 1e9).toFixed(1)} GB`],
    ],
  };
  const checks: Table = {
    columns: [
      { name: 'device', type: 'text', key: true },
      { name: 'available', type: 'boolean' },
      { name: 'precisions', type: 'text' },
      DIFFERENCE,
      { name: 'gflops', label: 'GFLOPS', type: 'number', show: (value) => value.toFixed(value < 10 ? 1 : 0) },
    ],
    rows: () =>
      devices.map((check) => [
        check.device,
        check.available,
        check.precisions.join(' '),
        check.difference,
        check.gflops,
      ]),
  };
  // A remedy may end in a command, which a full stop would spoil.
  const problems = [...devices, ...(trials ?? [])].flatMap(({ device, problem }) =>
    problem ? [`${device}: ${problem}`] : [],
  );
  const footer = [...(auto ? [`--device auto picks ${auto}.`] : []), ...new Set(problems)];
  const tables = [machine, checks, ...(trials ? [trialsTable(trials)] : [])];
  return { json: diagnosis, tables, csv: tables.at(-1), footer };
}

function trialsTable(trials: readonly Trial[]): Table {
  return {
    title: 'Models with seeded weights. Scoring never uses fused attention, so it is only tried.',
    columns: [
      { name: 'device', type: 'text', key: true },
      { name: 'precision', type: 'text', key: true },
      { name: 'graph', type: 'text', key: true },
      { name: 'size', type: 'text' },
      { name: 'tokens_per_batch', label: 'batch', type: 'integer' },
      { ...DIFFERENCE, label: undefined },
      { name: 'agrees', type: 'boolean' },
      { name: 'pairs_per_second', label: 'pairs/s', type: 'number', show: (value) => value.toFixed(1) },
    ],
    rows: () =>
      trials.map((trial) => [
        trial.device,
        trial.precision,
        trial.fused_attention ? `${trial.graph}, fused` : trial.graph,
        trial.size,
        trial.tokens_per_batch,
        trial.difference,
        trial.agrees,
        trial.pairs && trial.seconds ? trial.pairs / trial.seconds : null,
      ]),
  };
}
