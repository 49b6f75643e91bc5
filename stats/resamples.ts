import { LRUCache } from 'lru-cache';
import { randomFrom, type Random } from '../core/values/random.js';

/** In bytes. */
const MOST_KEPT = 32e6;

// Drawing takes most of a bootstrap's time, and a report has hundreds of one size.
const kept = new LRUCache<string, Uint8Array[]>({
  maxSize: MOST_KEPT,
  // An array's own bookkeeping outweighs a few clusters.
  sizeCalculation: (all) => 1 + all.length * (200 + (all[0]?.length ?? 0)),
});

function* drawn(clusters: number, count: number, random: Random): Iterable<Uint8Array> {
  for (let resample = 0; resample < count; resample++) {
    // A byte will do: the chance that a cluster is drawn 256 times is below 1 in 256!.
    const weights = new Uint8Array(clusters);
    for (let draw = 0; draw < clusters; draw++) {
      const index = random.integer(0, clusters - 1);
      weights[index] = (weights[index] ?? 0) + 1;
    }
    yield weights;
  }
}

/** How often each cluster is drawn, in each of `count` resamples. By default, a fixed stream. */
export function resamplesOf(
  clusters: number,
  count: number,
  random?: Random,
): Iterable<Readonly<Uint8Array>> {
  const fresh = drawn(clusters, count, random ?? randomFrom('bootstrap'));
  if (random || clusters * count > MOST_KEPT) return fresh;

  const key = `${clusters} ${count}`;
  const all = kept.get(key) ?? [...fresh];
  kept.set(key, all);
  return all;
}
