import type { BriefEpisode } from '../../adapters/postgres/episode-lists.js';
import type { Definition } from '../../core/sweep/definition.js';

function placesOf(keys: Iterable<string>): (key: string | null) => number {
  const places = new Map<string | null, number>(Array.from(keys, (key, at) => [key, at]));
  return (key) => places.get(key) ?? 0;
}

/** By cell and item as the sweep file has them, then by seed, and in a fork by branch. */
export function inUsualOrder(
  episodes: BriefEpisode[],
  { cells, items }: Definition,
): BriefEpisode[] {
  const [cellAt, itemAt] = [placesOf(cells.keys()), placesOf(items.keys())];

  return episodes
    .map((episode) => ({ episode, cell: cellAt(episode.cell), item: itemAt(episode.item) }))
    .sort(
      (a, b) =>
        a.cell - b.cell ||
        a.item - b.item ||
        a.episode.seed - b.episode.seed ||
        a.episode.id - b.episode.id,
    )
    .map(({ episode }) => episode);
}
