import { LRUCache } from 'lru-cache';
import { rowVersions, type EpisodeChoice } from '../../adapters/postgres/episode-lists.js';
import { rowsByEpisode } from '../../adapters/postgres/metric-rows.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { measuresOf } from '../../analysis/measures.js';
import type { Study } from '../../core/study/study.js';
import type { Context } from '../context.js';

type Tested = Map<string, { version: string; holds: boolean }>;

/** A running sweep is asked about every second, and the test reads all of an episode's rows. */
const known = new LRUCache<string, Tested>({ max: 8 });

/** The finished episodes that have no value of a measure, since they fail the test in its `given`. */
export async function ruledOut(
  { db, definitionOf }: Context,
  sweep: SweepRow,
  study: Study,
  name: string,
  { episodes }: Pick<EpisodeChoice, 'episodes'> = {},
): Promise<string[]> {
  const key = `${sweep.creation} ${name}`;
  const tested: Tested = known.get(key) ?? new Map();
  const out: string[][] = [];

  for (const { id, params } of (await definitionOf(sweep)).cells.values()) {
    const { given } = measuresOf(study, params).find((measure) => measure.name === name) ?? {};
    if (!given) continue;
    known.set(key, tested);

    const heads = await rowVersions(db, sweep.id, { cell: id, episodes, only: 'tabled' });
    const fresh = heads.filter(({ episode, version }) => tested.get(episode)?.version !== version);
    const ids = fresh.map(({ episode }) => episode);
    const reader = rowsByEpisode(db, { study, sweep: sweep.name, table: given.table }, ids);

    for (const { episode, version } of fresh)
      tested.set(episode, { version, holds: given.holds((await reader.next()).value ?? []) });
    out.push(heads.map(({ episode }) => episode).filter((episode) => !tested.get(episode)?.holds));
  }
  return out.flat();
}
