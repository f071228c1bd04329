import type { ReportAgent, ReportDialog, Score } from '../../analysis/report/data.js';
import { button, caption, counted, element, fill, labelled, select, showScore } from './dom.js';
import { chips, transcript } from './transcript.js';
import type { Page } from './view.js';

const BATCH = 20;
const ORDERS = [
  { label: 'Lowest first', sign: 1 },
  { label: 'Highest first', sign: -1 },
  { label: 'As in the input', sign: 0 },
];

interface Found {
  agent: ReportAgent;
  dialog: ReportDialog;
  score: Score;
}

/** The way down from a system, through its agents and dialogs, to single turns. */
export class Conversations {
  readonly root: HTMLElement;
  private readonly system: HTMLSelectElement;
  private agent = select([], () => this.list());
  private readonly agentSlot = element('div', '');
  private readonly order = select(
    ORDERS.map(({ label }) => label),
    () => this.list(),
  );
  private readonly search = element('input', '');
  private readonly results = element('div', '');

  constructor(private readonly page: Page) {
    this.system = select(
      page.data.systems.map(({ name }) => name),
      () => this.open(this.system.selectedIndex),
    );
    this.search.type = 'search';
    this.search.addEventListener('input', () => this.list());
    const controls = [
      labelled('System', this.system),
      this.agentSlot,
      labelled('Order', this.order),
      labelled('Containing', this.search),
    ];
    this.root = element('div', '', element('div', 'controls', ...controls), this.results);
    this.open(0);
  }

  open(system: number): void {
    const { agents } = this.page.data.systems[system];
    this.system.selectedIndex = system;
    this.agent = select(['All agents', ...agents.map(({ name }) => name)], () => this.list());
    fill(this.agentSlot, agents.length > 1 && labelled('Agent', this.agent));
    this.list();
  }

  /** Lists the dialogs that the controls ask for, by the chosen metric. */
  list(): void {
    const { data, metric } = this.page;
    const { agents } = data.systems[this.system.selectedIndex];
    const chosen = this.agent.selectedIndex > 0 ? agents[this.agent.selectedIndex - 1] : undefined;
    const query = this.search.value.trim().toLowerCase();
    const { sign } = ORDERS[this.order.selectedIndex];
    const found = (chosen ? [chosen] : agents)
      .flatMap((agent) =>
        agent.dialogs.map((dialog) => ({ agent, dialog, score: (dialog.scores ?? dialog.turns[0].scores)[metric] })),
      )
      .filter(({ dialog }) => !query || this.textsOf(dialog).some((text) => text.toLowerCase().includes(query)))
      .sort(({ score: a }, { score: b }) =>
        a === null || b === null ? Math.abs(sign) * (+(a === null) - +(b === null)) : sign * (a - b),
      );

    const rows = element('div', 'dialogs');
    const more = button('more', 'Show more', () => extend());
    const extend = (): void => {
      const from = rows.childElementCount;
      rows.append(...found.slice(from, from + BATCH).map((each) => this.row(each, agents.length > 1)));
      more.hidden = rows.childElementCount === found.length;
    };
    extend();
    const summary = caption(`${counted(found.length, 'dialog')}, with ${data.metrics[metric].id}.`);
    fill(this.results, chosen?.scores && chips(this.page, chosen.scores), summary, rows, more);
  }

  private textsOf({ name, turns, closing = [] }: ReportDialog): string[] {
    const places = turns.flatMap(({ before, response, references }) => [
      ...before.map(([text]) => text),
      response,
      ...references,
    ]);
    return [name, ...[...places, ...closing].map((place) => this.page.data.texts[place])];
  }

  private row({ agent, dialog, score }: Found, namesAgent: boolean): HTMLElement {
    const summary = element(
      'summary',
      '',
      element('b', 'score', showScore(score)),
      element('bdi', 'name', namesAgent ? `${agent.name} / ${dialog.name}` : dialog.name),
      element('bdi', 'preview', this.page.data.texts[dialog.turns[0].response]),
      dialog.turns.length > 1 && element('small', '', counted(dialog.turns.length, 'turn')),
    );
    const details = element('details', '', summary);
    details.addEventListener('toggle', () => details.append(transcript(this.page, dialog)), { once: true });
    return details;
  }
}
