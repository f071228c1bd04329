/** The state of the page, which lives in its address: a reload, a link and the Back button all give the same view. */
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';

/** What is left out has its default, as does a name that the page does not have. */
export interface State {
  /** The section to scroll to. */
  at?: string;
  metric?: string;
  /** Set to show texts as they were typed, in place of rendering their Markdown. */
  typed?: string;
  /** The file and the dimension of the ratings. */
  file?: string;
  rating?: string;
  /** The list of turns: its filters, its rows and their order, and those whose dialogs are open. */
  system?: string;
  agent?: string;
  search?: string;
  bin?: string;
  only?: string;
  list?: string;
  order?: string;
  open?: string;
  /** The two systems that stand side by side, and the order of their turns. */
  left?: string;
  right?: string;
  gap?: string;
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

/** The change that leads to some turns, and lifts every filter that could hide them. */
export function toTurns(filters: State): State {
  return { system: '', agent: '', search: '', bin: '', only: '', list: '', ...filters, at: 'turns' };
}

export function useAddress(): Navigation {
  const [{ state, scrolls }, setView] = useState({ state: stateOf(location.hash), scrolls: true });
  useEffect(() => {
    // The browser restores the place of an entry that `go` made. One that the user typed has no state.
    const follow = (event: PopStateEvent): void => setView({ state: stateOf(location.hash), scrolls: !event.state });
    addEventListener('popstate', follow);
    return () => removeEventListener('popstate', follow);
  }, []);
  useLayoutEffect(() => {
    const section = scrolls && state.at ? document.getElementById(state.at) : null;
    section?.scrollIntoView();
    section?.querySelector('h2')?.focus({ preventScroll: true });
  }, [state]);

  function go(change: State, replace = false): void {
    const now = stateOf(location.hash);
    const address = addressOf({ ...now, at: document.activeElement?.closest('section')?.id ?? now.at, ...change });
    history[replace || address === location.hash ? 'replaceState' : 'pushState']({}, '', address);
    setView({ state: stateOf(address), scrolls: change.at !== undefined });
  }
  return { state, go };
}
