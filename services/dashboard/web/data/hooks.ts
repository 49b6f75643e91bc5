import { sum } from 'd3-array';
import type { Cells } from '../../../../core/views/cells.js';
import type { ChangeableView } from '../../../../core/views/changeable.js';
import type { About, ServedModels } from '../../../../core/views/checks.js';
import type { CallView, EpisodeView } from '../../../../core/views/episode.js';
import type { EpisodeList, PairList } from '../../../../core/views/episode-list.js';
import type { Status } from '../../../../core/views/status.js';
import { everySweep } from '../../../client/pages.js';
import { searchOf } from '../../../client/search.js';
import type { Starter } from '../../../setup/starters.js';
import type { Draft } from '../../draft-routes.js';
import type { ConfigState } from '../../follow-config.js';
import type { Results } from '../../results.js';
import { feedHook, type Wanted } from './feed-hook.js';
import type { Rest } from './feed.js';
import { request, sweepPath } from './request.js';

/** A sweep, as every view of it is given it. */
export interface Sweep {
  status: Status;
  cells: Cells;
  /** Its forks and scores. */
  offspring: Status[];
}

const LIST_REST: Rest = [1000, 60_000];
const ANALYSIS_REST: Rest = [3000, 15 * 60_000];

export const useAbout = feedHook(request<About>, () => ({ path: 'v1/about' }));
export const useConfig = feedHook(request<ConfigState>, () => ({
  path: 'dashboard/config',
  revision: 'live',
}));
export const useModels = feedHook(request<ServedModels>, (version?: string) => ({
  path: 'v1/models',
  revision: version ?? 'once',
}));
export const useStarters = feedHook(request<Starter[]>, () => ({ path: 'dashboard/starters' }));
export const useStarter = feedHook(request<Draft>, (name: string) => ({
  path: `dashboard/starters/${encodeURIComponent(name)}`,
}));

/** All of them, or the forks and scores of one. */
export const useSweeps = feedHook(
  (path) => everySweep((after) => request(after ? `${path}&after=${after}` : path)),
  (parent?: string) => ({ path: `v1/sweeps${searchOf({ limit: 100, parent })}`, revision: 'live' }),
);

export const useStatus = feedHook(request<Status>, (sweep: string) => ({
  path: sweepPath(sweep),
  revision: 'live',
}));

/** A part of a sweep, to be asked for again whenever the sweep has moved on. */
function partOf(status: Status, part: string, offspring: Status[] = []): Wanted {
  const { name, created, state, episodes, totals, events, lag } = status;
  const others = offspring.map((it) =>
    it.parent?.kind === 'score' ? [it.created, it.events, it.lag.projector] : it.created,
  );
  const revision = JSON.stringify([state, episodes, totals.calls, events, lag.projector, others]);
  return { path: `${sweepPath(name)}/${part}`, scope: created, revision };
}

export const useCells = feedHook(request<Cells>, (status: Status) => partOf(status, 'cells'));

export const useEpisodes = feedHook(
  request<EpisodeList>,
  ({ status, offspring }: Sweep, query: object) =>
    partOf(status, `episode-list${searchOf(query)}`, offspring),
  LIST_REST,
);

export const usePairs = feedHook(
  request<PairList>,
  ({ status, offspring }: Sweep, query: object) =>
    partOf(status, `pairs${searchOf(query)}`, offspring),
  LIST_REST,
);

/** `sweep` is that of `status`, or its parent, whose episodes have ended and change no more. */
export const useEpisode = feedHook(
  request<EpisodeView>,
  (status: Status, sweep: string, episode: string, offspring?: Status[]) =>
    sweep === status.name
      ? partOf(status, `episodes/${encodeURIComponent(episode)}`, offspring)
      : { path: sweepPath(sweep, 'episodes', episode), scope: status.created },
);

export const useCall = feedHook(
  request<CallView>,
  (status: Status, sweep: string, call: string) => ({
    path: sweepPath(sweep, 'calls', call),
    scope: status.created,
  }),
);

export const useChangeable = feedHook(
  request<ChangeableView>,
  (status: Status, episode: string, round: number) => ({
    path: sweepPath(status.name, 'episodes', episode, 'changeable') + searchOf({ round }),
    scope: status.created,
  }),
);

/** How many episodes an analysis would now cover. The status counts them before they are in the tables. */
export function analysable({ cells }: Cells): number {
  return sum(cells, ({ completed }) => completed);
}

/** Labels add to a log and end no episode. A running sweep's log grows with every round. */
function settledEvents({ state, events }: Status): number | undefined {
  return state === 'running' ? undefined : events;
}

function resultsOf({ status, cells, offspring }: Sweep): Wanted {
  const { total, failed, abandoned } = status.episodes;
  const scores = offspring.filter(({ parent }) => parent?.kind === 'score');
  const logs = [status, ...scores].map(settledEvents);

  return {
    path: `dashboard/sweeps/${encodeURIComponent(status.name)}/results`,
    scope: status.created,
    revision: JSON.stringify([analysable(cells), total, failed, abandoned, logs]),
  };
}

const patiently = (path: string): Promise<Results> => request(path, { patient: true });
export const useResults = feedHook(patiently, resultsOf, ANALYSIS_REST);
