import type { Cells } from '../../../../core/views/cells.js';
import type { About, ServedModels } from '../../../../core/views/checks.js';
import type { CallView, EpisodePage, EpisodeView, Family } from '../../../../core/views/episode.js';
import type { Status } from '../../../../core/views/status.js';
import type { Starter } from '../../../setup/starters.js';
import type { Draft } from '../../draft-routes.js';
import type { Results } from '../../results.js';
import { feedHook, type Wanted, type Watched } from './feed-hook.js';
import type { Rest } from './feed.js';
import { request, sweepPath } from './request.js';
import { searchOf, type Query } from './route.js';

/** A sweep, as every view of it is given it. */
export interface Sweep {
  status: Status;
  cells: Cells;
  /** Its forks and scores. */
  offspring: Status[];
}

const ANALYSIS_REST: Rest = [3000, 15 * 60_000];

async function everySweep(path: string, after?: string): Promise<Status[]> {
  const page = await request<{ sweeps: Status[]; next: string | null }>(
    after ? `${path}&after=${after}` : path,
  );
  return page.next === null
    ? page.sweeps
    : [...page.sweeps, ...(await everySweep(path, page.next))];
}

const watch = {
  about: feedHook<About>(),
  sweeps: feedHook(everySweep),
  status: feedHook<Status>(),
  cells: feedHook<Cells>(),
  results: feedHook<Results>((path) => request(path, { patient: true }), ANALYSIS_REST),
  episodes: feedHook<EpisodePage>(),
  episode: feedHook<EpisodeView>(),
  call: feedHook<CallView>(),
  starters: feedHook<Starter[]>(),
  starter: feedHook<Draft>(),
  models: feedHook<ServedModels>(),
};

/** A part of a sweep, to be asked for again whenever the sweep has moved on. */
function partOf(
  { name, created, state, episodes, totals, events, lag }: Status,
  ...part: string[]
): Wanted {
  const revision = JSON.stringify([state, episodes, totals.calls, events, lag.projector]);
  return { path: sweepPath(name, ...part), scope: created, revision };
}

export function useAbout(): Watched<About> {
  return watch.about({ path: 'v1/about', revision: 'once' });
}

/** All of them, or the forks and scores of one. */
export function useSweeps(parent?: string): Watched<Status[]> {
  return watch.sweeps({ path: `v1/sweeps${searchOf({ limit: 100, parent })}`, revision: 'live' });
}

export function useStarters(): Watched<Starter[]> {
  return watch.starters({ path: 'dashboard/starters', revision: 'once' });
}

export function useStarter(name: string): Watched<Draft> {
  return watch.starter({
    path: `dashboard/starters/${encodeURIComponent(name)}`,
    revision: 'once',
  });
}

export function useModels(): Watched<ServedModels> {
  return watch.models({ path: 'v1/models', revision: 'once' });
}

export function useStatus(sweep: string): Watched<Status> {
  return watch.status({ path: sweepPath(sweep), revision: 'live' });
}

export function useCells(status: Status): Watched<Cells> {
  return watch.cells(partOf(status, 'cells'));
}

/** How many episodes an analysis would now cover. The status counts them before they are in the tables. */
export function analysable({ cells }: Cells): number {
  return cells.reduce((sum, { completed }) => sum + completed, 0);
}

/** Labels add to a log and end no episode. A running sweep's log grows with every round. */
function settledEvents({ state, events }: Status): number | undefined {
  return state === 'running' ? undefined : events;
}

export function useResults({ status, cells, offspring }: Sweep): Watched<Results> {
  const { total, failed, abandoned } = status.episodes;
  const scores = offspring.filter(({ parent }) => parent?.kind === 'score');
  const logs = [status, ...scores].map(settledEvents);

  return watch.results({
    path: `dashboard/sweeps/${encodeURIComponent(status.name)}/results`,
    scope: status.created,
    revision: JSON.stringify([analysable(cells), total, failed, abandoned, logs]),
  });
}

export function useEpisodes(status: Status, query: Query): Watched<EpisodePage> {
  const wanted = partOf(status, 'episodes');
  return watch.episodes({ ...wanted, path: wanted.path + searchOf(query) });
}

export function useEpisode(
  status: Status,
  episode: string,
  offspring: Status[] = [],
): Watched<EpisodeView> {
  const wanted = partOf(status, 'episodes', episode);
  const forks = offspring.map(({ created }) => created);
  return watch.episode({ ...wanted, revision: [wanted.revision, ...forks].join() });
}

/** A fork's parent has ended, and changes no more. */
export function useParent(
  fork: Status,
  { sweep, episode }: Family['parent'],
): Watched<EpisodeView> {
  return watch.episode({
    path: sweepPath(sweep, 'episodes', episode),
    scope: fork.created,
    revision: 'once',
  });
}

/** `sweep` is that of `status`, or its parent. */
export function useCall(status: Status, sweep: string, call: string): Watched<CallView> {
  return watch.call({
    path: sweepPath(sweep, 'calls', call),
    scope: status.created,
    revision: 'once',
  });
}
