import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { EpisodePage } from '../../../../core/views/episode.js';
import { useEpisodes } from '../data/hooks.js';
import { hrefWith, listing, sweepHref } from '../data/route.js';
import { Loaded } from '../parts/loaded.js';
import { StateBadge } from '../parts/state-badge.js';
import { Table, type Column } from '../parts/table.js';
import { cellName, labelText, words } from '../parts/wording.js';
import type { TabProps } from './tab-props.js';

type Episode = EpisodePage['episodes'][number];

const PAGE_SIZE = 50;

function Rows({ status, cells, query, episodes }: TabProps & { episodes: Episode[] }): VNode {
  if (episodes.length === 0) return <p class="empty">No episode matches.</p>;

  const axes = cells.axes.map((axis): Column<Episode> => ({
    name: words(axis),
    cell: (row) => labelText(row.labels[axis]),
  }));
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
        episodes.some(({ item }) => item !== null) && { name: 'item', cell: (row) => row.item },
        { name: 'seed', numeric: true, cell: (row) => row.seed },
        episodes.some(({ who }) => who) && { name: 'who', cell: (row) => row.who?.join('; ') },
        { name: 'rounds', numeric: true, cell: (row) => row.rounds },
        { name: 'calls', numeric: true, cell: (row) => row.calls },
        { name: 'invalid replies', numeric: true, cell: (row) => row.invalid },
        { name: 'status', cell: (row) => <StateBadge state={row.status} /> },
        episodes.some(({ failure }) => failure) && {
          name: 'cause',
          cell: (row) => row.failure?.cause,
        },
      ]}
    />
  );
}

export function EpisodeList(props: TabProps): VNode {
  const { status, cells, query } = props;
  const { filter, cell, after } = query;
  const feed = useEpisodes(status, { filter, cell, after, limit: PAGE_SIZE });
  const labels = cells.cells.find(({ id }) => id === cell)?.labels;
  const next = feed.data?.next;

  useLayoutEffect(() => scrollTo(0, 0), [after]);

  return (
    <section class="card">
      <div class="heading">
        <nav class="chips" aria-label="Filters">
          {[undefined, ...cells.filters].map((name) => (
            <a
              href={hrefWith({ filter: name, after: null })}
              aria-current={name === filter ? 'true' : undefined}
            >
              {name === 'invalid' ? 'invalid replies' : words(name ?? 'all')}
            </a>
          ))}
        </nav>
        {cell !== undefined && (
          <p class="links">
            <span>Only {(labels && cellName(labels, cells.axes)) || `cell ${cell}`}</span>
            <a href={hrefWith({ cell: null, after: null })}>Every cell</a>
          </p>
        )}
      </div>
      <Loaded feed={feed}>{({ episodes }) => <Rows {...props} episodes={episodes} />}</Loaded>
      <nav class="links" aria-label="Pages of episodes">
        {after !== undefined && <a href={hrefWith({ after: null })}>First page</a>}
        {next && <a href={hrefWith({ after: next })}>Next page</a>}
      </nav>
    </section>
  );
}
