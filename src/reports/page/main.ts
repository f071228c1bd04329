import type { ReportData } from '../../analysis/report/data.js';
import { Conversations } from './conversations.js';
import { distributionView } from './distribution.js';
import { counted, element, fill, labelled, select } from './dom.js';
import { heatMapView } from './heat-map.js';
import { leaderboardView } from './leaderboard.js';
import { profileView } from './profile.js';
import { ratingsView } from './ratings.js';
import type { Page, View } from './view.js';

const NARROWEST = 260;
const DIRECTIONS = { higher: 'Higher is better.', lower: 'Lower is better.', none: 'Neither end is better.' };

const data = JSON.parse(document.getElementById('data')?.textContent ?? '') as ReportData;
const metricChoice = select(
  data.metrics.map(({ id }) => id),
  () => page.chooseMetric(metricChoice.selectedIndex),
);
metricChoice.selectedIndex = data.primary;

const page: Page = {
  data,
  get metric() {
    return metricChoice.selectedIndex;
  },
  chooseMetric(place) {
    metricChoice.selectedIndex = place;
    conversations.list();
    draw();
  },
  openSystem(place) {
    conversations.open(place);
    document.getElementById('conversations')?.scrollIntoView();
  },
};

const conversations = new Conversations(page);
const description = element('p', 'description');
const views: [title: string, view: View][] = [
  ['Leaderboard', leaderboardView(page)],
  ['Distributions', distributionView(page)],
  ['Ratings', ratingsView(page, draw)],
  ['Correlations', heatMapView(page)],
  ['Profile', profileView(page)],
];
const drawn = views.map(([title, view]) => ({ title, view, content: element('div', '') }));
const sections = [
  ...drawn,
  { title: 'Conversations', content: conversations.root },
  { title: 'Signatures', content: signatures() },
];

function draw(): void {
  const { id, description: text, direction } = data.metrics[page.metric];
  fill(description, element('b', '', id), `: ${text.replace(/\.?$/, '.')} ${DIRECTIONS[direction]}`);
  const focused = document.activeElement;
  for (const { view, content } of drawn) fill(content, ...view(Math.max(NARROWEST, content.clientWidth)));
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
}

function signatures(): HTMLElement {
  const entries = data.metrics.flatMap(({ id, signature }) => [element('dt', '', id), element('dd', '', signature)]);
  return element('dl', '', ...entries);
}

function header(): HTMLElement {
  const { systems, agents, dialogs, turns } = data.counts;
  const counts = [
    counted(systems, 'system'),
    counted(agents, 'agent'),
    counted(dialogs, 'dialog'),
    counted(turns, 'turn'),
  ];
  const notes = element('ul', '', ...data.notes.map((note) => element('li', '', note)));
  return element(
    'header',
    '',
    element('h1', '', data.title),
    element('p', 'faint', [...counts, `dialeval ${data.version}`].join(' · ')),
    data.notes.length > 0 &&
      element(
        'details',
        'notes',
        element('summary', '', `${counted(data.notes.length, 'note')} on reading these results`),
        notes,
      ),
  );
}

const links = sections.map(({ title }) => Object.assign(element('a', '', title), { href: `#${title.toLowerCase()}` }));
const main = element(
  'main',
  '',
  description,
  ...sections.map(({ title, content }) =>
    Object.assign(element('section', '', element('h2', '', title), content), { id: title.toLowerCase() }),
  ),
);
document.body.append(
  header(),
  element('nav', '', labelled('Metric', metricChoice), element('div', 'links', ...links)),
  main,
);

let drawnWidth = main.clientWidth;
draw();
window.addEventListener('resize', () => {
  if (main.clientWidth !== drawnWidth) draw();
  drawnWidth = main.clientWidth;
});
