import { mean, quantile, range, sum } from 'd3-array';
import { randomFrom } from '../core/values/random.js';
import { tTail } from './distributions.js';
import type { Test } from './westfall-young.js';

const DRAWS = 2000;
/** Enough to tell how alike two tests are. */
const MOST_CLUSTERS = 32;
const FEWEST_CLUSTERS = 4;
/** Further tests are taken to be unlike these. */
const MOST_COMPARED = 200;

/** Centred, and of length 1. Empty if the values do not vary. */
function direction(values: (number | undefined)[]): number[] {
  const centre = mean(values) ?? 0;
  const centred = values.map((value) => (value ?? centre) - centre);
  const length = Math.hypot(...centred);
  return length > 1e-9 * Math.abs(centre) ? centred.map((value) => value / length) : [];
}

/**
 * How many independent tests these are worth. Each is tried against random directions, and its
 * correlation with one has t's distribution, so the least p among them shows how much they overlap.
 */
function worthOf(directions: number[][], clusters: number, alpha: number): number {
  if (directions.length < 2) return directions.length;

  const random = randomFrom('family level');
  const largest = range(DRAWS).map(() => {
    const drawn = direction(range(clusters).map(() => random.normal(0, 1)));
    let most = 0;
    for (const test of directions) {
      let product = 0;
      for (let at = 0; at < clusters; at++) product += (test[at] ?? 0) * (drawn[at] ?? 0);
      most = Math.max(most, Math.abs(product));
    }
    return most;
  });

  const r = Math.min(1 - 1e-12, quantile(largest, 1 - alpha) ?? 0);
  const p = 2 * tTail(r * Math.sqrt((clusters - 2) / (1 - r * r)), clusters - 2);
  return Math.min(directions.length, Math.max(1, Math.log1p(-alpha) / Math.log1p(-p)));
}

/**
 * About the p that one of these tests needs to survive `westfallYoung` at `alpha`, when the others
 * have no effect. It rests on how the tests vary together, and not on their effects.
 */
export function familyLevel(tests: readonly Test[], alpha: number): number {
  const counted = tests.filter(
    ({ p, scores }) => p !== null && (!scores || sum(scores.values(), Math.abs) > 0),
  );
  const scored = counted.flatMap(({ scores }) => scores ?? []).slice(0, MOST_COMPARED);
  const clusters = [...new Set(scored.flatMap((it) => [...it.keys()]))].slice(0, MOST_CLUSTERS);
  const directions = scored
    .map((scores) => direction(clusters.map((cluster) => scores.get(cluster))))
    .filter(({ length }) => length >= FEWEST_CLUSTERS);

  const worth = worthOf(directions, clusters.length, alpha) + counted.length - directions.length;
  return worth <= 1 ? alpha : 1 - (1 - alpha) ** (1 / worth);
}
