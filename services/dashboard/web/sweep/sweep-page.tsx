import type { VNode } from 'preact';
import { stopText } from '../../../../core/sweep/looks.js';
import { useCells, useStatus, useSweeps } from '../data/hooks.js';
import { sweepHref, type Route } from '../data/route.js';
import { EpisodePage } from '../episode/episode-page.js';
import { BaselineNote } from '../parts/baseline-note.js';
import { Control, type Controlled } from '../parts/control.js';
import { Loaded } from '../parts/loaded.js';
import { NoSuchPage } from '../parts/no-such-page.js';
import { Progress } from '../parts/progress.js';
import { StateBadge } from '../parts/state-badge.js';
import { Title } from '../parts/title.js';
import { EpisodeList } from './episode-list.js';
import { Figures } from './figures.js';
import { Overview } from './overview.js';
import { PairList } from './pair-list.js';
import { Tables } from './tables.js';
import { Troubles } from './troubles.js';

const TABS = [
  { path: [], label: 'Overview', View: Overview },
  { path: ['figures'], label: 'Findings', View: Figures },
  { path: ['tables'], label: 'Tables', View: Tables },
  { path: ['episodes'], label: 'Episodes', View: EpisodeList },
];

/** Reached from a table, and so without a tab of its own. */
const PAIRS = { path: ['pairs'], label: 'Tables', View: PairList };

function Views(props: Controlled & { route: Route }): VNode {
  const { route, ...controlled } = props;
  const { status } = controlled;
  const { name, study, parent, state, stop } = status;
  const feed = useCells(status);
  // The status is read as often, and says when the server is away.
  const offspring = useSweeps(name).data;
  const baselines = feed.data && <BaselineNote cells={feed.data} />;

  const [section, episode] = route.path;
  if (section === 'episodes' && episode !== undefined) {
    return (
      <EpisodePage
        key={episode}
        status={status}
        offspring={offspring ?? []}
        id={episode}
        query={route.query}
      >
        {baselines}
      </EpisodePage>
    );
  }

  const tab = [...TABS, PAIRS].find(({ path }) => path.join() === route.path.join());
  if (!tab) return <NoSuchPage />;

  return (
    <>
      <nav class="crumbs" aria-label="Breadcrumb">
        <a href="#/">Sweeps</a>
        {parent && <a href={sweepHref(parent.sweep)}>{parent.sweep}</a>}
      </nav>
      <div class="heading">
        <Title text={name} />
        <span role="status">
          <StateBadge state={state} />
        </span>
        <span class="muted">{parent ? `a ${parent.kind} of ${parent.sweep}` : study}</span>
        {baselines}
        <span class="spacer" />
        <Control {...controlled} />
      </div>
      <Progress status={status} />
      {stop && <p>{stopText(stop)}</p>}
      <Troubles {...controlled} />

      <nav class="tabs" aria-label="Views of the sweep">
        {TABS.map(({ path, label }) => (
          <a href={sweepHref(name, path)} aria-current={label === tab.label ? 'page' : undefined}>
            {label}
          </a>
        ))}
      </nav>
      <Loaded feed={feed}>
        {(cells) =>
          offspring && (
            <tab.View status={status} cells={cells} offspring={offspring} query={route.query} />
          )
        }
      </Loaded>
    </>
  );
}

export function SweepPage({ name, route }: { name: string; route: Route }): VNode {
  const feed = useStatus(name);
  if (feed.error?.status === 404) return <NoSuchPage why={feed.error.message} />;

  return (
    <Loaded feed={feed}>
      {(status) => <Views status={status} route={route} onDone={feed.refresh} />}
    </Loaded>
  );
}
