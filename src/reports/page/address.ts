/** The state of the page, which lives in its address: a reload, a link and the Back button all give the same view. */
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Turn } from './detail.js';
import { placeInView, scrollToPlace, scrollToTurn } from './place.js';

/** What is left out has its default, as does a name that the page does not have. */
export interface State {
  /** The section in view, and how many pixels of it are scrolled past. */
  at?: string;
  down?: string;
  /** For each long list, how many rows it shows, and how many of them are scrolled past. */
  turnsShown?: string;
  turnsRow?: string;
  pairsShown?: string;
  pairsRow?: string;
  /** The checks whose panels were opened or closed. The first is open by default. */
  panels?: string;
  /** Set to list the checks that passed beside those that did not. */
  passed?: string;
  metric?: string;
  /** Set to show texts as they were typed, in place of rendering their Markdown. */
  typed?: string;
  /** The file and the dimension of the ratings. */
  file?: string;
  rating?: string;
  /** The list of turns: its filters, its rows and their order, and those whose dialogs are open. */
  system?: string;
  agent?: string;
  dialog?: string;
  search?: string;
  bin?: string;
  only?: string;
  list?: string;
  order?: string;
  open?: string;
  /** The two systems that stand side by side, the order of their turns, and the check that led there. */
  left?: string;
  right?: string;
  gap?: string;
  check?: string;
}

export interface Navigation {
  state: State;
  /** Changes the state. With `at`, it also goes to that section. With `replace`, Back skips the state before. */
  go: (change: State, replace?: boolean) => void;
}

export function addressOf(state: State): string {
  const given = Object.entries(state).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return `#${new URLSearchParams(given).toString()}`;
}

export const stateOf = (address: string): State => Object.fromEntries(new URLSearchParams(address.slice(1)));

/** The change that leads to some turns, the worst first, and lifts every filter that could hide them. */
export function toTurns(filters: State): State {
  const lifted = { system: '', agent: '', dialog: '', search: '', bin: '', only: '', list: '', order: '', open: '' };
  return { ...lifted, ...filters, at: 'turns' };
}

export function toDialog({ id, dialog }: Turn): State {
  return toTurns({ system: dialog.system.name, only: String(id), open: String(id) });
}

/** A set of numbers as the address holds it, with one added or taken out. */
export function toggled(set: string | undefined, member: number): string {
  const members = new Set(set?.split('.'));
  if (!members.delete(String(member))) members.add(String(member));
  return [...members].join('.');
}

/** What a change of any of some fields starts anew. */
const RESETS: [fields: (keyof State)[], reset: State][] = [
  [['at'], { down: '' }],
  [['metric', 'system', 'agent', 'dialog', 'search', 'bin', 'only', 'list', 'order'], { turnsShown: '', turnsRow: '' }],
  [['metric', 'left', 'right', 'gap'], { pairsShown: '', pairsRow: '', check: '' }],
];

export function changed(state: State, change: State): State {
  const resets = RESETS.filter(([fields]) => fields.some((field) => field in change)).map(([, reset]) => reset);
  return Object.assign({}, state, ...resets, change) as State;
}

const hasPlace = ({ at, down, turnsRow }: State): boolean => at !== 'turns' || Boolean(down ?? turnsRow);

/** Writes into the address how far the page is scrolled, and gives the state with that. */
function keepPlace(): State {
  const state = { ...stateOf(location.hash), ...placeInView() };
  if (addressOf(state) !== (location.hash || '#')) history.replaceState(null, '', addressOf(state));
  return state;
}

interface View {
  state: State;
  /** Whether to go to the state's place, and the turn to bring into view after that. */
  scrolls: boolean;
  opened?: string;
}

function arrivalAt(address: string): View {
  const state = stateOf(address);
  return { state, scrolls: true, opened: hasPlace(state) ? undefined : state.only };
}

export function useAddress(): Navigation {
  const [{ state, scrolls, opened }, setView] = useState(() => arrivalAt(location.hash));
  useLayoutEffect(() => {
    history.scrollRestoration = 'manual';
    addEventListener('popstate', () => setView(arrivalAt(location.hash)));
    addEventListener('scrollend', keepPlace, { capture: true });
  }, []);
  useLayoutEffect(() => {
    if (scrolls) scrollToPlace(state);
    scrollToTurn(opened);
  }, [state]);

  function go(change: State, replace = false): void {
    const now = keepPlace();
    const address = addressOf(changed(now, change));
    history[replace || address === location.hash ? 'replaceState' : 'pushState'](null, '', address);
    const added = change.open?.split('.').find((id) => !now.open?.split('.').includes(id));
    setView(change.at === undefined ? { state: stateOf(address), scrolls: false, opened: added } : arrivalAt(address));
  }
  return { state, go };
}
