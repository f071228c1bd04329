import type { FunctionComponent, VNode } from 'preact';
import type { ReportSummary } from '../../analysis/report/data.js';
import { useAddress } from './address.js';
import { Choice, Link } from './controls.js';
import type { Detail } from './detail.js';
import { counted } from './numbers.js';
import { type Page, PageContext, usePage } from './page.js';
import { Checks } from './views/checks.js';
import { Correlations } from './views/correlations.js';
import { Distributions } from './views/distributions.js';
import { Leaderboard } from './views/leaderboard.js';
import { Profile } from './views/profile.js';
import { Ratings } from './views/ratings.js';
import { Repeats } from './views/repeats.js';
import { SideBySide } from './views/side-by-side.js';
import { Turns } from './views/turns.js';

const DIRECTIONS = { higher: 'Higher is better.', lower: 'Lower is better.', none: 'Neither end is better.' };

type Section = [title: string, view: FunctionComponent];

function sectionsOf({ summary, detail }: Page): Section[] {
  const hasBaseline = detail?.systems.some(({ baselineOf }) => baselineOf !== undefined);
  const sections: [...Section, isShown: unknown][] = [
    ['Checks', Checks, summary.verdict],
    ['Old and new', SideBySide, hasBaseline],
    ['Leaderboard', Leaderboard, true],
    ['Repeats', Repeats, summary.systems.some(({ repeats }) => repeats?.length)],
    ['Distributions', Distributions, detail],
    ['Turns', Turns, detail],
    ['Side by side', SideBySide, detail && !hasBaseline && detail.systems.length > 1],
    ['Ratings', Ratings, summary.dimensions.length > 0],
    ['Correlations', Correlations, true],
    ['Profile', Profile, true],
    ['Signatures', Signatures, true],
  ];
  return sections.filter(([, , isShown]) => isShown).map(([title, view]) => [title, view]);
}

const idOf = (title: string): string => title.toLowerCase().replaceAll(' ', '-');

export function Layout({ summary, detail }: Pick<Page, 'summary'> & { detail?: Detail }): VNode {
  const { state, go } = useAddress();
  const named = summary.metrics.findIndex(({ id }) => id === state.metric);
  const place = named < 0 ? summary.primary : named;
  const { id, description, direction } = summary.metrics[place];
  const metric = { ...summary.metrics[place], place, sign: direction === 'lower' ? -1 : 1 };
  const page: Page = { summary, detail, state, go, metric };
  const sections = sectionsOf(page);
  return (
    <PageContext.Provider value={page}>
      <Header {...summary} />
      <div class="bar">
        <div class="metric" role="region" aria-label="The chosen metric">
          <Choice
            label="Metric"
            value={id}
            choices={summary.metrics.map((each) => each.id)}
            onChoose={(chosen) => go({ metric: chosen, bin: '' })}
          />
        </div>
        <nav>
          {sections.map(([title]) => (
            <Link to={{ at: idOf(title) }}>{title}</Link>
          ))}
        </nav>
      </div>
      <main>
        <p class="description">
          <b>{id}</b>: {description.replace(/\.?$/, '.')} {DIRECTIONS[direction]}
        </p>
        {sections.map(([title, View]) => (
          <section id={idOf(title)}>
            <h2 tabIndex={-1}>{title}</h2>
            <View />
          </section>
        ))}
      </main>
    </PageContext.Provider>
  );
}

function Header({ title, counts, version, notes }: ReportSummary): VNode {
  const sizes = Object.entries(counts).map(([plural, count]) => counted(count, plural.slice(0, -1)));
  return (
    <header>
      <h1>{title}</h1>
      <p class="faint">{[...sizes, `dialeval ${version}`].join(' · ')}</p>
      {notes.length > 0 && (
        <details class="notes">
          <summary>{counted(notes.length, 'note')} on reading these results</summary>
          <ul>
            {notes.map((note) => (
              <li>{note}</li>
            ))}
          </ul>
        </details>
      )}
    </header>
  );
}

function Signatures(): VNode {
  return <dl>{usePage().summary.metrics.map(({ id, signature }) => [<dt>{id}</dt>, <dd>{signature}</dd>])}</dl>;
}
