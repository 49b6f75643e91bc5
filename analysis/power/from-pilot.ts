import { greatest, max, min, ticks } from 'd3-array';
import { InputError, suggest } from '../../core/input/errors.js';
import type { Study } from '../../core/study/study.js';
import { MAX_SEEDS } from '../../core/sweep/file.js';
import type { Primary } from '../../core/sweep/primary.js';
import type { Power, PowerQuery } from '../../core/views/power.js';
import { leastEnough } from '../../stats/bisect.js';
import { FEWEST_CLUSTERS } from '../../stats/bootstrap.js';
import type { Levels } from '../../stats/power.js';
import { priceOfLooks } from '../after-looks.js';
import { ALPHA } from '../alpha.js';
import { judgeStudy, type AnalysisSettings } from '../analyse-study.js';
import type { Comparison } from '../compare.js';
import { allEffects, type Effect, type Effects } from '../effects.js';
import { namedAxis, namedMeasure } from '../primary.js';
import type { Evidence } from '../sections/evidence.js';
import { levelsOf } from '../stopping.js';
import type { AnyData } from '../units/read-units.js';
import { listed } from '../wording.js';
import {
  detectableEffect,
  levelsAmong,
  noiseInterval,
  noiseOf,
  powerOf,
  varianceOf,
  type Noise,
} from './noise.js';

/** Of the interval of the pilot's noise. */
export const SURENESS = 0.9;
const MOST_ITEMS = 1_000_000;
/** Looks that save most where the effect is larger than planned, and the seeds that they cost. */
const LOOKS = { fractions: [0.35, 0.45, 0.55, 0.65, 0.8, 1], inflation: 1.08 };

interface Size {
  seeds: number;
  items: number;
}

/** One contrast of a pilot. */
interface Pilot extends Size {
  contrast: Effect;
  noise: Noise;
  byItem: boolean;
}

/** The statistics of `Power`, with what its sentences need. */
export type Sizing = Omit<
  Power,
  'sweep' | 'episodes' | 'calls' | 'tokens' | 'cost' | 'seconds' | 'summary' | 'warnings'
> & {
  /** The test, as a sweep file would name it. */
  named: Primary;
  /** The first that the pilot has not played. */
  nextSeed: number;
  clusters: number;
  byItem: boolean;
  /** Only with items: the power that no number of seeds exceeds, and null if the pilot cannot tell. */
  ceiling: number | null;
  /** The contrasts that were left out, as their noise is unknown. */
  silent: string[];
  caveats: string[];
};

function testOf({ axis, control, isTrend }: Effect): Omit<Primary, 'measure'> {
  if (axis === null) return { against: Number(control) };
  return isTrend ? { axis, test: 'trend' } : { axis };
}

/** The primary tests, or the main effects that the query names. */
function chosenContrasts(evidence: Evidence, effects: Effects, query: PowerQuery): Effect[] {
  const { primary, measures } = evidence;
  const written = query.measure ?? primary?.measure ?? measures[0]?.name ?? '';
  const measure = namedMeasure(measures, written, ['--measure']);
  const isAlong = (axis: string | undefined) => (it: Effect) =>
    it.measure === measure && (axis === undefined || it.axis === namedAxis(evidence.axes, axis));

  const named = allEffects(effects)
    .filter(({ isPrimary }) => isPrimary)
    .filter(isAlong(query.axis));
  if (named.length > 0) return named;

  const axes = [
    ...new Set(effects.mainEffects.filter(isAlong(undefined)).flatMap(({ axis }) => axis ?? [])),
  ];
  if (axes.length === 0) {
    throw new InputError(
      `this sweep has no contrast of ${measure.label}; a pilot needs two cells that differ in one parameter`,
    );
  }

  const axis = query.axis ?? primary?.axis ?? (axes.length === 1 ? axes[0] : undefined);
  const chosen = effects.mainEffects.filter(isAlong(axis ?? ''));
  if (chosen.length > 0) return chosen;

  const message =
    axis === undefined
      ? `is needed, as this sweep compares ${listed(axes)}; name one`
      : `this sweep has no contrast for "${axis}"; ${suggest(axis, axes)}`;
  throw new InputError({ path: ['--axis'], message });
}

function pilotOf(contrast: Effect): Pilot[] {
  const noise = noiseOf(contrast.comparison);
  const units = contrast.strata
    .flatMap(({ arms }) => arms)
    .flatMap(({ observations }) => observations.map(({ unit }) => unit));
  const seeds = new Set(units.map(({ seed }) => seed)).size;
  const items = new Set(units.flatMap(({ item }) => item ?? [])).size;
  return noise ? [{ contrast, noise, seeds, items, byItem: units[0]?.clusteredBy === 'item' }] : [];
}

function refuseSilent(comparison: Comparison | undefined): never {
  if (comparison && comparison.clusters > 1) {
    throw new InputError(
      `every pair of this pilot differs by the same amount in ${comparison.name}, so it shows no noise to plan for; play more seeds`,
    );
  }
  throw new InputError(
    comparison && comparison.pairs.length > comparison.n
      ? 'the seeds of this pilot are copies of each other, so more would add nothing; raise the temperature, or add items'
      : 'a pilot needs finished pairs from at least 2 seeds or items, and 10 or more to be of much use; play more',
  );
}

/** The same share of pairs as in the pilot is taken to be lost, or to be copies. */
function grown(pilot: Pilot, noise: Noise, size: Partial<Size>): Noise {
  const { seeds = pilot.seeds, items = pilot.items } = size;
  const bySeeds = seeds / pilot.seeds;
  const byClusters = pilot.byItem ? items / pilot.items : bySeeds;
  return {
    ...noise,
    clusters: Math.floor(noise.clusters * byClusters + 1e-9),
    repeats: noise.repeats * (pilot.byItem ? bySeeds : 1),
  };
}

/** Looks up to a little more than a fixed design's seeds, without any that could not pass. */
function looksFor(seeds: number, { byItem, noise }: Pilot, contrasts: number): Power['stop'] {
  const last = Math.min(MAX_SEEDS, Math.ceil(LOOKS.inflation * seeds));
  const at = [...new Set(LOOKS.fractions.map((it) => Math.max(1, Math.round(it * last))))];
  while (at.length > 1 && !levelsOf(at, { items: byItem ? noise.clusters : 0, contrasts }))
    at.shift();
  return at.length > 1 ? { at } : null;
}

/** About ten round places from 0 to past `chosen`, with that and `others` among them. */
function placesAround(chosen: number, others: number[]): number[] {
  const round = ticks(0, 2 * chosen, 8).filter((it) => it > 0 && Math.abs(it / chosen - 1) > 0.05);
  return [...new Set([...round, chosen, ...others])].sort((a, b) => a - b);
}

/**
 * The least and the most of a figure under the pilot's noise and the ends of its interval. For yes or no
 * on few seeds, more noise can give more power, as enough pairs then differ. Null is beyond any number.
 */
function endsOf(figures: (number | null)[]): Record<'low' | 'high', number | null> {
  const known = figures.filter((it) => it !== null);
  return { low: min(known) ?? null, high: figures.includes(null) ? null : Math.max(...known) };
}

/** How large a sweep has to be for the test that its report will make, from a pilot's noise alone. */
export async function sizeFromPilot(
  study: Study,
  data: AnyData,
  settings: Pick<AnalysisSettings, 'primary' | 'scores' | 'added' | 'hindsight'>,
  query: PowerQuery,
): Promise<Sizing> {
  const { evidence, tests, verdicts } = await judgeStudy(study, data, settings);
  const chosen = chosenContrasts(evidence, tests, query);
  const pilots = chosen.flatMap(pilotOf);
  const [first = refuseSilent(chosen[0]?.comparison)] = pilots;

  const { power } = query;
  const effect = query.effect === undefined ? null : Math.abs(query.effect);
  if (first.contrast.comparison.share && Number(effect) > 1) {
    const message = `${first.contrast.measure.label} is a share, so give the difference as one: 0.1 is 10 points`;
    throw new InputError({ path: ['--effect'], message });
  }

  const own = chosen.map((it) => it.comparison);
  const family = first.contrast.comparison.primary ? own : [...verdicts.keys()];
  const levels = levelsAmong(family);

  const smallestIn = (assumed: Noise): number | null => detectableEffect(assumed, levels, power);
  const hardness = (it: Pilot): number =>
    smallestIn(grown(it, it.noise, it.byItem ? { items: 100 } : { seeds: 100 })) ?? Infinity;
  const pilot = greatest(pilots, hardness) ?? first;
  const { contrast, noise, byItem } = pilot;
  const { comparison } = contrast;
  const played = { seeds: pilot.seeds, items: pilot.items };
  const [calm, noisy] = noiseInterval(comparison, noise, SURENESS);

  // With one seed of each item, what differs between items cannot be told from chance.
  const isSplit = !byItem || pilot.seeds > 1;
  function seedsFor(of: Pilot, assumed: Noise, needed: Levels = levels): number | null {
    if (effect === null) return null;
    const isEnough = (seeds: number): boolean =>
      powerOf(grown(of, assumed, { seeds }), needed)(effect) >= power;
    return leastEnough(isEnough, isSplit ? MAX_SEEDS : 1);
  }
  const powerAt = (size: Partial<Size>, at: number, assumed = noise): number =>
    powerOf(grown(pilot, assumed, size), levels)(at);

  const seeds = seedsFor(pilot, noise);
  const asPrimary = comparison.primary ? seeds : seedsFor(pilot, noise, levelsAmong(own));
  // To extend a sweep that could have had a finding is one more look.
  const looks = (settings.hindsight?.looks ?? 0) + Number(noise.clusters >= FEWEST_CLUSTERS);
  const extended = seedsFor(pilot, noise, levelsAmong(family, ALPHA / priceOfLooks(looks)));
  const items =
    byItem && effect !== null
      ? leastEnough((items) => powerAt({ items }, effect) >= power, MOST_ITEMS)
      : null;
  const detectable = smallestIn(noise);
  const needed = endsOf([seeds, seedsFor(pilot, calm), seedsFor(pilot, noisy)]);

  function curve(): (Partial<Size> & { effect: number })[] {
    if (effect === null) {
      return (detectable === null ? [] : placesAround(detectable, []))
        .filter((at) => !noise.shares || at <= 1)
        .map((at) => ({ effect: at }));
    }
    const [key, size] = seeds === null ? (['items', items] as const) : (['seeds', seeds] as const);
    return (size === null ? [] : placesAround(size, [pilot[key]]))
      .filter(Number.isInteger)
      .map((at) => ({ [key]: at, effect }));
  }

  return {
    measure: contrast.measure.name,
    axis: contrast.axis,
    contrast: comparison.name,
    primary: Boolean(comparison.primary),
    tests: family.filter(({ p }) => p !== null).length,
    binary: comparison.share,
    power,
    effect,
    pilot: { ...played, pairs: comparison.n, sd: Math.sqrt(varianceOf(noise)) },
    detectable: {
      effect: detectable,
      ...endsOf([detectable, smallestIn(calm), smallestIn(noisy)]),
    },
    seeds,
    seeds_low: needed.low,
    seeds_high: needed.high,
    seeds_as_primary: asPrimary,
    seeds_if_extended: extended,
    items,
    stop: asPrimary === null ? null : looksFor(asPrimary, pilot, chosen.length),
    contrasts: pilots.map((it) => ({
      name: it.contrast.comparison.name,
      sd: Math.sqrt(varianceOf(it.noise)),
      seeds: seedsFor(it, it.noise),
      detectable: smallestIn(it.noise),
    })),
    curve: curve().map((point) => {
      const power = powerAt(point, point.effect);
      const all = [power, ...[noisy, calm].map((it) => powerAt(point, point.effect, it))];
      return { ...played, ...point, power, low: Math.min(...all), high: Math.max(...all) };
    }),
    named: { measure: contrast.measure.name, ...testOf(contrast) },
    nextSeed: 1 + (max(evidence.cells.flatMap(evidence.unitsIn), ({ seed }) => seed) ?? 0),
    clusters: noise.clusters,
    byItem,
    ceiling: byItem && isSplit && effect !== null ? powerAt({ seeds: MAX_SEEDS }, effect) : null,
    silent: own.filter((it) => !noiseOf(it)).map(({ name }) => name),
    caveats: comparison.caveats ?? [],
  };
}
