import { streamAfter } from '../../adapters/postgres/commits.js';
import {
  listEpisodes,
  type EpisodeChoice,
  type EpisodeQuery,
  type ListedEpisode,
} from '../../adapters/postgres/episode-lists.js';
import { episodesByName, type EpisodeRow } from '../../adapters/postgres/episodes.js';
import { rowsByEpisode } from '../../adapters/postgres/metric-rows.js';
import { readCalls } from '../../adapters/postgres/replies.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { requestIn } from '../../core/calls/call.js';
import type { Fact } from '../../core/events/fact.js';
import { InputError, NotFoundError, suggest } from '../../core/input/errors.js';
import type { Study } from '../../core/study/study.js';
import type { Filter } from '../../core/study/view.js';
import type { CallView, EpisodePage, EpisodeView } from '../../core/views/episode.js';
import { studyOf, type Context } from '../context.js';
import { filtersOf, labelledCells } from './cells.js';

type EpisodeHeading = Omit<EpisodeView, 'control' | 'changeable' | 'scenes' | 'calls'>;

/** A sweep's episodes by id, a page at a time. */
export async function* episodePages(
  { db }: Context,
  sweep: SweepRow,
  query: EpisodeQuery,
): AsyncGenerator<ListedEpisode[]> {
  for (let { after } = query; ;) {
    const page = await listEpisodes(db, sweep.id, { ...query, after });
    if (page.length > 0) yield page;
    if (page.length < query.limit) return;

    after = page.at(-1)?.episode;
  }
}

export async function factsOf({ db }: Context, head: EpisodeRow): Promise<Fact[]> {
  return (await streamAfter(db, head.id)).flatMap(({ facts }) => facts);
}

export async function episodeNamed(
  { db }: Context,
  sweep: SweepRow,
  name: string,
): Promise<EpisodeRow> {
  const [head] = await episodesByName(db, sweep.id, [name]);
  if (head) return head;

  throw new NotFoundError(
    `sweep "${sweep.name}" has no episode "${name}"; "murmur show ${sweep.name}" lists them`,
  );
}

export async function summariser(
  context: Context,
  sweep: SweepRow,
): Promise<(head: EpisodeRow) => EpisodeHeading> {
  const { axes, cells } = await labelledCells(context, sweep);
  const labels = new Map(cells.map((cell) => [cell.id, cell.labels]));

  return ({ episode, cell, item, seed, status, round, failure }) => ({
    episode,
    cell,
    labels: Object.fromEntries(axes.map((axis) => [axis, labels.get(cell)?.[axis] ?? null])),
    item,
    seed,
    status,
    rounds: round,
    failure,
  });
}

/** By episode, whom the filter's rows are about. */
async function foundBy(
  { db }: Context,
  { study, sweep }: { study: Study; sweep: SweepRow },
  { table, where = {}, unless = {}, who }: Filter,
  page: ListedEpisode[],
): Promise<Map<unknown, string[]> | undefined> {
  if (!who) return undefined;

  const ids = page.map(({ episode }) => episode);
  const found = new Map<unknown, string[]>();

  for await (const rows of rowsByEpisode(db, { study, sweep: sweep.name, table }, ids)) {
    const matching = rows.filter(
      (row) =>
        Object.entries(where).every(([column, value]) => row[column] === value) &&
        Object.entries(unless).every(([column, value]) => row[column] !== value),
    );
    if (matching[0]) found.set(matching[0].episode, [...new Set(matching.map(who))]);
  }
  return found;
}

/** The episodes that one of a sweep's filters finds. */
export function choiceBy(study: Study, filter: string | undefined): EpisodeChoice {
  if (filter === undefined) return {};
  if (filter === 'failed' || filter === 'invalid') return { only: filter };

  const [, selection] = Object.entries(study.filters ?? {}).find(([name]) => name === filter) ?? [];
  if (selection) return { having: { study, selection } };
  throw new InputError(`there is no filter "${filter}"; ${suggest(filter, filtersOf(study))}`);
}

/** A page of episodes as a list shows them. */
export async function listed(
  context: Context,
  sweep: SweepRow,
  page: ListedEpisode[],
  filter: string | undefined,
): Promise<EpisodePage['episodes']> {
  const study = studyOf(context, sweep);
  const selection = filter === undefined ? undefined : study.filters?.[filter];
  const found = selection && (await foundBy(context, { study, sweep }, selection, page));
  const summarise = await summariser(context, sweep);

  return page.map((head) => ({
    ...summarise(head),
    calls: head.calls,
    invalid: head.invalid,
    ...(found && { who: found.get(head.episode) ?? [] }),
  }));
}

export async function findEpisodes(
  context: Context,
  sweep: SweepRow,
  {
    filter,
    ...query
  }: Pick<EpisodeQuery, 'after' | 'limit' | 'cell'> & { filter?: string | undefined },
): Promise<EpisodePage> {
  const choice = choiceBy(studyOf(context, sweep), filter);
  const page = await listEpisodes(context.db, sweep.id, { ...query, ...choice });
  return {
    episodes: await listed(context, sweep, page, filter),
    next: page.length === query.limit ? (page.at(-1)?.episode ?? null) : null,
  };
}

export async function viewCall({ db }: Context, sweep: SweepRow, hash: string): Promise<CallView> {
  const stored = (await readCalls(db, sweep.id, [hash])).get(hash);
  if (!stored) throw new NotFoundError(`sweep "${sweep.name}" has no call ${hash}`);

  const { seed, body, reply, reused, replica, milliseconds } = stored;
  const request = requestIn(body);
  return { call: hash, seed, request, reply, reused, replica, milliseconds };
}
