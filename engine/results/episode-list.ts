import {
  briefEpisodes,
  listEpisodes,
  textsFound,
  type BriefEpisode,
} from '../../adapters/postgres/episode-lists.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { isWithin } from '../../analysis/measures.js';
import { InputError, suggest } from '../../core/input/errors.js';
import type { Range } from '../../core/study/range.js';
import { surrounding } from '../../core/values/search-text.js';
import type { Value } from '../../core/values/table.js';
import { COUNTS, type EpisodeList } from '../../core/views/episode-list.js';
import { studyOf, type Context } from '../context.js';
import { labelledCells } from './cells.js';
import { choiceBy, listed } from './episodes.js';
import { keptWhileUnchanged } from './kept-while-unchanged.js';
import { measureNamed, readableMeasures, type ReadableMeasure } from './readable-measures.js';
import { inUsualOrder } from './usual-order.js';

interface ListQuery {
  cell?: string | undefined;
  filter?: string | undefined;
  search?: string | undefined;
  /** By measure. */
  min: Record<string, number>;
  max: Record<string, number>;
  sort?: string | undefined;
  order: 'asc' | 'desc';
}

interface Page {
  /** The episode from which `offset` counts. */
  after?: string | undefined;
  offset: number;
  limit: number;
}

type SortKey = (episode: BriefEpisode) => Value | undefined;

const TEXT_ORDER = new Intl.Collator('en', { numeric: true });

async function sortKeyOf(
  context: Context,
  sweep: SweepRow,
  measures: ReadableMeasure[],
  sort: string,
): Promise<SortKey> {
  const own = [...COUNTS, 'item', 'status'] as const;
  const column = own.find((name) => name === sort);
  if (column) return (episode) => episode[column];

  const { axes, cells } = await labelledCells(context, sweep);
  const axis = axes.find((name) => `axis.${name}` === sort);
  if (axis !== undefined) {
    const labels = new Map(cells.map(({ id, labels }) => [id, labels[axis]]));
    return ({ cell }) => labels.get(cell);
  }

  const values = await measures.find(({ name }) => `measure.${name}` === sort)?.read();
  if (values) return ({ episode }) => values.get(episode);

  const keys = [
    ...own,
    ...axes.map((name) => `axis.${name}`),
    ...measures.map(({ name }) => `measure.${name}`),
  ];
  throw new InputError(`episodes cannot be sorted by "${sort}"; ${suggest(sort, keys)}`);
}

/** What has no value comes last in either direction, and equals keep their order. */
function sorted(
  episodes: BriefEpisode[],
  keyOf: SortKey,
  order: ListQuery['order'],
): BriefEpisode[] {
  const sign = order === 'asc' ? 1 : -1;

  function compare(a: Value, b: Value): number {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    if (typeof a === 'number' && typeof b === 'number') return sign * (a - b);
    return sign * TEXT_ORDER.compare(String(a), String(b));
  }
  return episodes
    .map((episode) => ({ episode, key: keyOf(episode) ?? null }))
    .sort((a, b) => compare(a.key, b.key))
    .map(({ episode }) => episode);
}

/** The ids of all that match, in order. */
const matching = keptWhileUnchanged(async (context, sweep, query: ListQuery) => {
  const { cell, filter, search, sort, order } = query;
  const study = studyOf(context, sweep);
  const measures = await readableMeasures(context, sweep);
  const keyOf = sort === undefined ? undefined : await sortKeyOf(context, sweep, measures, sort);

  const saying = search ? { study, text: search } : undefined;
  let episodes = await briefEpisodes(context.db, sweep.id, {
    ...choiceBy(study, filter),
    cell,
    saying,
  });

  const [min, max] = [new Map(Object.entries(query.min)), new Map(Object.entries(query.max))];
  for (const name of new Set([...min.keys(), ...max.keys()])) {
    const values = await measureNamed(measures, name).read();
    const range: Range = [min.get(name) ?? -Infinity, max.get(name) ?? Infinity];
    episodes = episodes.filter(({ episode }) => isWithin(range, values.get(episode)));
  }

  episodes = inUsualOrder(episodes, await context.definitionOf(sweep));
  return (keyOf ? sorted(episodes, keyOf, order) : episodes).map(({ episode }) => episode);
});

/** A page of the episodes that match, each with its measures. */
export async function episodeList(
  context: Context,
  sweep: SweepRow,
  { after, offset, limit, ...query }: ListQuery & Page,
): Promise<EpisodeList> {
  const { filter, search } = query;
  const all = await matching(context, sweep, query);
  const passed = after === undefined ? 0 : all.indexOf(after) + 1;
  if (after !== undefined && passed === 0)
    throw new InputError(`episode ${after} is not in this list, so nothing comes after it`);

  const start = passed + offset;
  const episodes = all.slice(start, start + limit);

  const heads = await listEpisodes(context.db, sweep.id, { episodes, limit });
  const page = episodes.flatMap((id) => heads.find(({ episode }) => episode === id) ?? []);
  const measures = await readableMeasures(context, sweep);
  const columns = await Promise.all(
    measures.map(async ({ name, read }) => ({ name, values: await read(episodes) })),
  );

  const saying = search ? { study: studyOf(context, sweep), text: search } : undefined;
  const texts = saying ? await textsFound(context.db, sweep.id, episodes, saying) : [];
  const found = new Map(
    texts.map(({ episode, text }) => [episode, surrounding(text ?? '', search ?? '')]),
  );

  return {
    total: all.length,
    next: start + limit < all.length ? (episodes.at(-1) ?? null) : null,
    measures: measures.map(({ name, label, kind }) => ({ name, label, kind })),
    episodes: (await listed(context, sweep, page, filter)).map((row) => ({
      ...row,
      values: Object.fromEntries(
        columns.map(({ name, values }) => [name, values.get(row.episode) ?? null]),
      ),
      found: found.get(row.episode),
    })),
  };
}
