import type { VNode } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { toggled } from '../address.js';
import { Choice, LongList } from '../controls.js';
import { nameOf, type Turn } from '../detail.js';
import { counted, showScore } from '../numbers.js';
import { useDetail, usePage } from '../page.js';
import { Chips, Closing, Context, References, Reply, Transcript } from '../text/turn.js';
import { Key, Search, TypedSwitch } from '../text/words.js';
import { describeBin } from './distributions.js';
import { filteredTurns, sortedRows, valueOf } from './turn-rows.js';

/** Turns or dialogs from the worst to the best, each with the way to its whole dialog. */
export function Turns(): VNode {
  const { state, go, metric } = usePage();
  const detail = useDetail();
  const { system, agent, dialog, search = '', bin, only, list, order } = state;
  const filters = [system, agent, dialog, search, bin, only, metric.id];
  const turns = useMemo(() => filteredTurns(detail, state, metric), filters);
  const rows = useMemo(() => sortedRows(turns, state, metric), [turns, list, order, metric.id]);

  const open = new Set(state.open?.split('.').map(Number));
  const toggle = ({ id }: Turn): void => go({ open: toggled(state.open, id) }, true);
  // An open dialog stays in view when another order moves it beyond the rows that are shown.
  function drawRows(count: number): VNode[] {
    const kept = rows.filter(({ id }, place) => place >= count && open.has(id));
    return [...kept, ...rows.slice(0, count)].map((turn) => (
      <Row key={turn.id} turn={turn} isOpen={open.has(turn.id)} isKept={kept.includes(turn)} toggle={toggle} />
    ));
  }

  const bins = detail.histograms[metric.place]?.bins;
  const sentence = [
    counted(turns.length, 'turn'),
    list === 'dialogs' && ` in ${counted(rows.length, 'dialog')}`,
    bin && bins && ` with ${metric.id} ${describeBin(Number(bin), bins)}`,
    search.trim() && ` ${turns.length === 1 ? 'matches' : 'match'} the search`,
    detail.isSample && ', in a sample of the run',
  ];
  return (
    <>
      <Filters />
      <p class="caption">
        <span role="status">{sentence.filter(Boolean).join('')}.</span>{' '}
        {(bin || only || dialog) && (
          <button class="link" onClick={() => go({ bin: '', only: '', dialog: '', at: 'turns' })}>
            Show the others too
          </button>
        )}
      </p>
      <Key />
      <Search.Provider value={search.trim()}>
        <LongList name="turns" label="The list of turns" rows={rows}>
          {drawRows}
        </LongList>
      </Search.Provider>
    </>
  );
}

function Filters(): VNode {
  const { state, go, metric } = usePage();
  const { systems } = useDetail();
  const system = systems.find(({ name }) => name === state.system);
  const agents = system?.agents ?? [];
  const agent = agents.find(({ name }) => name === state.agent);
  const [worst, best] = metric.sign > 0 ? ['Lowest', 'Highest'] : ['Highest', 'Lowest'];
  return (
    <>
      <div class="controls">
        <Choice
          label="System"
          value={system?.name ?? ''}
          choices={[['', 'All systems'], ...systems.map(({ name }) => name)]}
          onChoose={(chosen) => go({ system: chosen, agent: '', only: '', open: '' })}
        />
        {agents.length > 1 && (
          <Choice
            label="Agent"
            value={agent?.name ?? ''}
            choices={[['', 'All agents'], ...agents.map(({ name }) => name)]}
            onChoose={(chosen) => go({ agent: chosen, only: '' })}
          />
        )}
        <Choice
          label="List"
          value={state.list ?? ''}
          choices={[
            ['', 'Turns'],
            ['dialogs', 'Dialogs'],
          ]}
          onChoose={(list) => go({ list })}
        />
        <Choice
          label="Order"
          value={state.order ?? ''}
          choices={[
            ['', `${worst} first`],
            ['best', `${best} first`],
            ['input', 'As in the input'],
          ]}
          onChoose={(order) => go({ order })}
        />
        <SearchBox />
        <TypedSwitch />
      </div>
      {agent?.scores && <Chips scores={agent.scores} />}
    </>
  );
}

/** A run of typing, or of deleting, is one step of the history. So Back brings a cleared search back whole. */
function SearchBox(): VNode {
  const { state, go } = usePage();
  const { search = '' } = state;
  const latest = useRef({ text: '', edit: '' });
  function change(text: string): void {
    const edit = text.length >= search.length ? 'typed' : text.length === search.length - 1 ? 'deleted' : 'cut';
    const goesOn = search !== '' && search === latest.current.text && edit === latest.current.edit && edit !== 'cut';
    latest.current = { text, edit };
    go({ search: text, only: '' }, goesOn);
  }
  return (
    <label>
      <span>Search</span>
      <input
        type="search"
        autocomplete="off"
        value={search}
        onInput={({ currentTarget }) => change(currentTarget.value)}
      />
    </label>
  );
}

interface RowProps {
  turn: Turn;
  isOpen: boolean;
  isKept: boolean;
  toggle: (turn: Turn) => void;
}

function Row({ turn, isOpen, isKept, toggle }: RowProps): VNode {
  const { state, metric } = usePage();
  const { dialog } = turn;
  return (
    <li class={isOpen ? 'open' : undefined}>
      <div class="row-head">
        <b class="score">{showScore(valueOf(turn, state, metric))}</b>
        <bdi class="name">
          {nameOf(dialog)} · {state.list === 'dialogs' ? counted(dialog.turns.length, 'turn') : `turn ${turn.number}`}
          {isKept && ' (open, from further down the list)'}
        </bdi>
        <button class="link" aria-expanded={isOpen} onClick={() => toggle(turn)}>
          Whole dialog
        </button>
      </div>
      {isOpen ? (
        <Transcript dialog={dialog} current={state.list === 'dialogs' ? undefined : turn} />
      ) : (
        <div class="columns">
          <Context turn={turn} isBrief />
          <Reply turn={turn} label={`Turn ${turn.number}`} />
          <References turn={turn} />
          {turn === dialog.turns.at(-1) && <Closing dialog={dialog} isBrief />}
        </div>
      )}
    </li>
  );
}
