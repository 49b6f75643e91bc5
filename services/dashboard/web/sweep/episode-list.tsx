import type { VNode } from 'preact';
import { counted } from '../../../../core/values/text.js';
import type { EpisodeList as List } from '../../../../core/views/episode-list.js';
import { amount } from '../../../cli/print/text.js';
import { useLatest } from '../data/feed-hook.js';
import { useEpisodes } from '../data/hooks.js';
import { listing, sweepHref } from '../data/route.js';
import { Loaded } from '../parts/loaded.js';
import { Marked, Sought } from '../parts/marked.js';
import { pageIn, Pages, pageWanted } from '../parts/pages.js';
import { StateBadge } from '../parts/state-badge.js';
import { Table, type Column } from '../parts/table.js';
import { columnTexts, labelText, words } from '../parts/wording.js';
import { boundsIn, hrefChoosing, ListFilters } from './list-filters.js';
import type { TabProps } from './tab-props.js';

type Episode = List['episodes'][number];

const KINDS = { measure: '', score: ' (score)', added: ' (added)' };

function Rows({ status, cells, query, episodes, measures }: TabProps & List): VNode {
  if (episodes.length === 0) return <p class="empty">No episode matches.</p>;

  /** A click sorts in the `first` order, and the next in the other. */
  function by(sort: string, first: 'asc' | 'desc' = 'asc'): NonNullable<Column<Episode>['sort']> {
    if (query.sort !== sort)
      return { href: hrefChoosing({ sort, order: first }), order: undefined };

    return query.order === 'desc'
      ? { href: hrefChoosing({ order: 'asc' }), order: 'descending' }
      : { href: hrefChoosing({ order: 'desc' }), order: 'ascending' };
  }

  const axes = cells.axes.map((axis): Column<Episode> => ({
    name: words(axis),
    sort: by(`axis.${axis}`),
    cell: (row) => labelText(row.labels[axis]),
  }));
  const values = measures.map(({ name, kind }): Column<Episode> => {
    const texts = columnTexts(episodes.map((row) => row.values[name]));
    return {
      name: words(name) + KINDS[kind],
      numeric: true,
      sort: by(`measure.${name}`, 'desc'),
      cell: (row) => <strong>{texts[episodes.indexOf(row)]}</strong>,
    };
  });
  const count = (key: 'rounds' | 'calls' | 'invalid', name: string = key): Column<Episode> => ({
    name,
    numeric: true,
    sort: by(key, 'desc'),
    cell: (row) => row[key],
  });

  return (
    <Table<Episode>
      label="Episodes"
      rows={episodes}
      keyOf={({ episode }) => episode}
      columns={[
        {
          name: 'episode',
          cell: ({ episode }) => (
            <a class="id" href={sweepHref(status.name, ['episodes', episode], listing(query))}>
              {episode}
            </a>
          ),
        },
        ...axes,
        episodes.some(({ item }) => item !== null) && {
          name: 'item',
          sort: by('item'),
          cell: (row) => row.item,
        },
        { name: 'seed', numeric: true, sort: by('seed'), cell: (row) => row.seed },
        ...values,
        episodes.some(({ found }) => found) && {
          name: 'found in',
          cell: ({ found = '' }) => (
            <p class="found" dir="auto">
              <Marked text={found} />
            </p>
          ),
        },
        episodes.some(({ who }) => who) && { name: 'who', cell: (row) => row.who?.join('; ') },
        count('rounds'),
        count('calls'),
        count('invalid', 'invalid replies'),
        { name: 'status', sort: by('status'), cell: (row) => <StateBadge state={row.status} /> },
        episodes.some(({ failure }) => failure) && {
          name: 'cause',
          cell: (row) => row.failure?.cause,
        },
      ]}
    />
  );
}

export function EpisodeList(props: TabProps): VNode {
  const { status, query } = props;
  const { filter, cell, search, sort, order } = query;
  const [min, max] = [boundsIn(query, 'min'), boundsIn(query, 'max')];
  const feed = useLatest(
    useEpisodes(props, { filter, cell, search, min, max, sort, order, ...pageWanted(query) }),
  );
  const { total: all } = status.episodes;

  return (
    <section class="card list" aria-busy={feed.isStale}>
      <ListFilters {...props} measures={feed.data?.measures ?? []} />
      <Loaded feed={feed}>
        {(list) => (
          <Sought.Provider value={search ?? ''}>
            <h2 aria-live="polite">
              {list.total < all && `${amount(list.total)} of `}
              {counted(all, 'episode')}
              {pageIn(query) > 1 && `, page ${amount(pageIn(query))}`}
            </h2>
            <Rows {...props} {...list} />
            <Pages of="episodes" page={pageIn(query)} total={list.total} />
          </Sought.Provider>
        )}
      </Loaded>
    </section>
  );
}
