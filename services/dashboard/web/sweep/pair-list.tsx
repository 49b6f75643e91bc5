import type { VNode } from 'preact';
import type { Value } from '../../../../core/values/table.js';
import { counted } from '../../../../core/values/text.js';
import type { PairList as List } from '../../../../core/views/episode-list.js';
import { useLatest } from '../data/feed-hook.js';
import { usePairs } from '../data/hooks.js';
import { listing, sweepHref } from '../data/route.js';
import { Loaded } from '../parts/loaded.js';
import { pageIn, Pages, pageWanted } from '../parts/pages.js';
import { Table, type Column } from '../parts/table.js';
import { columnTexts, labelText, valueText, words } from '../parts/wording.js';
import type { TabProps } from './tab-props.js';

type Pair = List['pairs'][number];

function signed(value: number | null): string {
  return (Number(value) > 0 ? '+' : '') + valueText(value);
}

function Pairs({
  status,
  query,
  contrast,
  label,
  total,
  dropped,
  difference,
  pairs,
}: TabProps & List): VNode {
  const { axis, value, control, held } = contrast;
  const named = (name: string, label: Value): string => `${words(name)}=${labelText(label)}`;
  const [treatedName, controlName] = [named(axis, value), named(axis, control)];
  const setting = Object.entries(held)
    .map(([name, label]) => named(name, label))
    .join(', ');

  function numbers(name: string, of: (pair: Pair) => number): Column<Pair> {
    const texts = columnTexts(pairs.map(of));
    return { name, numeric: true, cell: (pair) => texts[pairs.indexOf(pair)] };
  }
  const pooled = Object.keys(pairs[0]?.labels ?? {}).map((name): Column<Pair> => ({
    name: words(name),
    cell: ({ labels }) => labelText(labels[name]),
  }));

  const open = (pair: Pair): VNode => (
    <a
      class="id"
      href={sweepHref(status.name, ['episodes', pair.treated.episode], {
        ...listing(query),
        beside: pair.control.episode,
      })}
    >
      {pair.treated.episode}
    </a>
  );

  return (
    <>
      <h2>
        {words(label)} at {treatedName} against {controlName}
        {setting && `, with ${setting}`}
      </h2>
      <p class="muted">
        {counted(total, 'pair')}, the most different first. Their mean difference is{' '}
        <strong>{signed(difference)}</strong>
        {dropped > 0 && pooled.length > 0 && ', with the same weight for each setting'}.
        {dropped > 0 && ` ${counted(dropped, 'more pair lacks', 'more pairs lack')} an outcome.`} An
        episode opens beside its control. The first pairs are the extremes, and no fair sample.
      </p>
      {pairs.length > 0 && (
        <Table<Pair>
          label="Pairs"
          rows={pairs}
          keyOf={({ treated }) => treated.episode}
          columns={[
            { name: 'episode', cell: open },
            ...pooled,
            pairs.some(({ item }) => item !== null) && { name: 'item', cell: (pair) => pair.item },
            { name: 'seed', numeric: true, cell: (pair) => pair.seed },
            numbers(treatedName, (pair) => pair.treated.value),
            numbers(controlName, (pair) => pair.control.value),
            numbers('difference', (pair) => pair.difference),
          ]}
        />
      )}
      <Pages of="pairs" page={pageIn(query)} total={total} />
    </>
  );
}

/** The pairs of episodes behind one row of a table of contrasts. */
export function PairList(props: TabProps): VNode {
  const { query } = props;
  const feed = useLatest(usePairs(props, { contrast: query.contrast, ...pageWanted(query) }));

  return (
    <section class="card list" aria-busy={feed.isStale}>
      <Loaded feed={feed}>{(list) => <Pairs {...props} {...list} />}</Loaded>
    </section>
  );
}
