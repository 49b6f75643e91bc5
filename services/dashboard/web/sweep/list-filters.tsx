import type { VNode } from 'preact';
import type { EpisodeList } from '../../../../core/views/episode-list.js';
import { hrefWith, type Query, type Route } from '../data/route.js';
import { cellName, words } from '../parts/wording.js';
import type { TabProps } from './tab-props.js';

const BOUNDS = { min: 'at least', max: 'at most' };
type Bound = keyof typeof BOUNDS;

/** By measure, what the URL gives as `min.NAME` or as `max.NAME`. */
export function boundsIn(query: Route['query'], bound: Bound): Record<string, number> {
  const own = Object.entries(query).filter(([key]) => key.startsWith(`${bound}.`));
  return Object.fromEntries(
    own.map(([key, value]) => [key.slice(bound.length + 1), Number(value)]),
  );
}

/** Another choice of episodes starts at its first page. */
export const hrefChoosing = (changes: Query): string => hrefWith({ ...changes, page: null });

/** The handler of a form whose fields say how the choice changes. */
function choosing(changesOf: (typed: (name: string) => string) => Query) {
  return (event: SubmitEvent & { currentTarget: HTMLFormElement }): void => {
    event.preventDefault();
    const fields = new FormData(event.currentTarget);
    location.assign(hrefChoosing(changesOf((name) => String(fields.get(name)))));
  };
}

/** What narrows the list now, each with the way to lift it. */
function InForce({ cells, query }: TabProps): VNode {
  const { cell, search } = query;
  const labels = cells.cells.find(({ id }) => id === cell)?.labels;
  const bounds = (['min', 'max'] as const).flatMap((bound) =>
    Object.entries(boundsIn(query, bound)).map(([name, value]) => ({
      key: `${bound}.${name}`,
      text: `${words(name)} ${BOUNDS[bound]} ${value}`,
    })),
  );
  const all = [
    cell && {
      key: 'cell',
      text: `Only ${(labels && cellName(labels, cells.axes)) || `cell ${cell}`}`,
    },
    search && { key: 'search', text: `with “${search}”` },
    ...bounds,
  ];

  return (
    <>
      {all.map(
        (chip) =>
          chip && (
            <a
              class="tag active lift"
              href={hrefChoosing({ [chip.key]: null })}
              aria-label={`Remove: ${chip.text}`}
            >
              {chip.text}
            </a>
          ),
      )}
    </>
  );
}

export function ListFilters(props: TabProps & Partial<Pick<EpisodeList, 'measures'>>): VNode {
  const { cells, query, measures = [] } = props;

  return (
    <>
      <div class="filters">
        <form role="search" onSubmit={choosing((typed) => ({ search: typed('search') || null }))}>
          <input
            key={query.search}
            type="search"
            name="search"
            aria-label="Text that was said"
            placeholder="Text that was said"
            maxLength={500}
            defaultValue={query.search}
          />
          <button>Search</button>
        </form>
        {measures.length > 0 && (
          <form
            aria-label="Filter by a measure"
            onSubmit={choosing((typed) => ({
              [`${typed('bound')}.${typed('measure')}`]: typed('value'),
            }))}
          >
            <select name="measure" aria-label="Measure">
              {measures.map(({ name }) => (
                <option value={name}>{words(name)}</option>
              ))}
            </select>
            <select name="bound" aria-label="Bound">
              {Object.entries(BOUNDS).map(([bound, text]) => (
                <option value={bound}>{text}</option>
              ))}
            </select>
            <input
              type="number"
              name="value"
              step="any"
              required
              aria-label="Value"
              placeholder="yes is 1"
            />
            <button>Filter</button>
          </form>
        )}
      </div>
      <div class="heading">
        <nav class="chips" aria-label="Filters">
          {[undefined, ...cells.filters].map((name) => (
            <a
              href={hrefChoosing({ filter: name })}
              aria-current={name === query.filter ? 'true' : undefined}
            >
              {name === 'invalid' ? 'invalid replies' : words(name ?? 'all')}
            </a>
          ))}
        </nav>
        <InForce {...props} />
      </div>
    </>
  );
}
