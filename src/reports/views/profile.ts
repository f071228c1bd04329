import type { ProfileResult, ProfileRow } from '../../analysis/profile/profile.js';
import type { SystemSpread } from '../../analysis/profile/measure.js';
import { LEVELS, type Level } from '../../hierarchy/levels.js';
import { boundColumns, fieldColumns, showInterval, threeDecimals } from '../fields.js';
import { tableOf, type RecordColumn } from '../records.js';
import type { Output, Table } from '../table.js';

const FROM_THE_TOP = LEVELS.toReversed();

const NO_SUCH_LEVEL: Record<Level, string> = {
  system: 'There is one system, so nothing varies between systems.',
  agent: 'No system has two agents, so "system" includes the agents.',
  dialog: 'No agent has two dialogs, so the level above includes the dialogs.',
  turn: 'No dialog has two turns, so the level above includes the turns.',
};

const NO_STABILITY = { single_agent: 'one agent', single_dialog: 'one dialog each', constant: 'constant' };

const nameOf = ({ group, metric, side }: ProfileRow): string =>
  `${group === undefined ? '' : `${group}: `}${metric}${side === 'partner' ? ' (partners)' : ''}`;

const NAME: RecordColumn<ProfileRow> = { name: 'metric', type: 'text', key: true, of: nameOf };

export function profileOutput(result: ProfileResult): Output {
  const { rows } = result;
  const stability = tableOf("Stability across an agent's dialogs", rows, [
    NAME,
    { name: 'agents', type: 'integer', of: (row) => row.stability.agents },
    { name: 'dialogs', type: 'integer', of: (row) => row.stability.dialogs },
    { name: 'ICC', type: 'number', show: threeDecimals, of: (row) => row.stability.icc },
    {
      name: '95% interval',
      type: 'text',
      of: ({ stability: { ci, reason } }) => (reason ? NO_STABILITY[reason] : showInterval(ci)),
    },
  ]);
  return {
    json: result,
    tables: [sharesTable(rows), stability, ...rows.flatMap(spreadTable)],
    csv: flatTable(rows),
    footer: missingLevels(rows),
  };
}

/** A sentence for each level that the data does not have. */
function missingLevels(rows: readonly ProfileRow[]): string[] {
  const lacked = (side: ProfileRow['side']): Level[] => {
    const own = rows.filter((row) => row.side === side);
    return FROM_THE_TOP.filter((level) => own.length > 0 && own.every(({ levels }) => levels[level].variance === null));
  };
  return [
    ...lacked('agent').map((level) => NO_SUCH_LEVEL[level]),
    ...(lacked('partner').includes('dialog')
      ? ['No partner has two dialogs, so their "agent" includes the dialogs (a "partner" field would say who is who).']
      : []),
  ];
}

function sharesTable(rows: readonly ProfileRow[]): Table {
  const show = (share: number): string => `${(100 * share).toFixed(1)}%`;
  return tableOf('Share of the variance of turn values that lies between each', rows, [
    NAME,
    ...FROM_THE_TOP.map((level): RecordColumn<ProfileRow> => ({
      name: level,
      type: 'number',
      show,
      of: (row) => row.levels[level].share,
    })),
    { name: 'turns', label: 'n', type: 'integer', of: (row) => row.turns },
  ]);
}

function spreadTable(row: ProfileRow): Table[] {
  const { systems } = row;
  const ofAgents = systems.some(({ agents }) => agents > 1);
  const ofTurns = systems.some(({ dialogs }) => dialogs > 0);
  const number = (name: keyof Omit<SystemSpread, 'system'>, label: string): RecordColumn<SystemSpread>[] =>
    fieldColumns<SystemSpread>('number', [name], { label, show: threeDecimals });
  const columns = [
    ...fieldColumns<SystemSpread>('text', ['system'], { key: true }),
    ...number('value', 'value'),
    ...(ofAgents ? [...fieldColumns<SystemSpread>('integer', ['agents']), ...number('agent_sd', 'SD of agents')] : []),
    ...(ofTurns ? [...number('turn_range', 'range in a dialog'), ...number('turn_sd', 'SD in one')] : []),
  ];
  return ofAgents || ofTurns ? [tableOf(`Spread of ${nameOf(row)}`, systems, columns)] : [];
}

/** A row for each metric and system. What holds for the metric as a whole is repeated on each. */
function flatTable(profiles: readonly ProfileRow[]): Table {
  type Flat = ProfileRow & SystemSpread;
  const rows = profiles.flatMap((row) => row.systems.map((spread): Flat => ({ ...row, ...spread })));
  return tableOf('Profile', rows, [
    ...fieldColumns<Flat>('text', ['group', 'metric', 'side', 'system']),
    ...fieldColumns<Flat>('number', [
      'value',
      'agents',
      'agent_sd',
      'agent_min',
      'agent_max',
      'dialogs',
      'turn_range',
      'turn_sd',
    ]),
    ...FROM_THE_TOP.flatMap((level) =>
      (['variance', 'share'] as const).map((part): RecordColumn<Flat> => ({
        name: `${level}_${part}`,
        type: 'number',
        of: (row) => row.levels[level][part],
      })),
    ),
    { name: 'icc', type: 'number', of: (row) => row.stability.icc },
    ...boundColumns<Flat>('icc_ci', (row) => row.stability.ci),
  ]);
}
