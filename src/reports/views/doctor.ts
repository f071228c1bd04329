import type { Diagnosis } from '../../models/doctor/diagnosis.js';
import type { Output, Table } from '../table.js';

export function doctorOutput(diagnosis: Diagnosis): Output {
  const { devices, auto } = diagnosis;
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
      { name: 'difference', label: 'difference from CPU', type: 'number', show: (value) => value.toExponential(1) },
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
  const problems = devices.flatMap(({ device, problem }) => (problem ? [`${device}: ${problem}`] : []));
  const footer = [...(auto ? [`--device auto picks ${auto}.`] : []), ...problems];
  return { json: diagnosis, tables: [machine, checks], csv: checks, footer };
}
