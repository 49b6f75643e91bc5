import { fsum, groups, mean, sum } from 'd3-array';
import type { Claim } from '../../core/study/claim.js';
import { bisect } from '../../stats/bisect.js';
import { FEWEST_CLUSTERS } from '../../stats/bootstrap.js';
import { familyLevel } from '../../stats/family-level.js';
import { clusteredMean } from '../../stats/mean-interval.js';
import { mcnemarPower, signFlipPower, varianceFactors, type Levels } from '../../stats/power.js';
import { ALPHA } from '../alpha.js';
import type { Comparison } from '../compare.js';

/** In SDs of a cluster's difference. */
const LARGEST_EFFECT = 100;

/** How much a comparison's differences vary, at some size. It holds nothing of their mean. */
export interface Noise {
  clusters: number;
  /** Pairs in a cluster, on average. */
  repeats: number;
  /** The variance between clusters' true differences, which more pairs in each do not lessen. */
  between: number;
  /** The variance of one pair about its cluster's. With one pair in each, it is all there is. */
  within: number;
  /** The pairs have shown how much of the variance is within a cluster. */
  isSplit: boolean;
  shares?: Shares | undefined;
  /** Where most clusters are tied, the size of a difference in one that is not. */
  step?: number | undefined;
}

/** For yes or no: the control's share, and the arms' summed variances when the noise was seen. */
type Shares = Record<'control' | 'variance', number>;

export function varianceOf({ between, within, repeats }: Noise): number {
  return between + within / repeats;
}

/** Undefined where the data cannot show it: one cluster, or the same difference in all. */
export function noiseOf(comparison: Comparison): Noise | undefined {
  const { pairs, clusters, totals, binary, means } = comparison;
  if (clusters < 2) return undefined;

  const repeats = pairs.length / clusters;
  const variance = clusters * clusteredMean([...totals.values()]).se ** 2;
  const alike = groups(pairs, ({ cluster, stratum }) => `${stratum} ${cluster}`).map(
    ([, own]) => own,
  );
  const squares = fsum(alike, (own) => {
    const centre = mean(own, (it) => it.difference) ?? 0;
    return sum(own, (it) => (it.weight * (it.difference - centre)) ** 2);
  });
  const isSplit = pairs.length > alike.length;
  const within = Math.min(
    isSplit ? squares / (pairs.length - alike.length) : Infinity,
    variance * repeats,
  );
  const between = Math.max(0, variance - within / repeats);
  const noise = { clusters, repeats, within, between, isSplit };

  const [, control, third] = means;
  if (!binary || typeof control !== 'number' || third !== undefined)
    return variance > 0 ? { ...noise, step: stepOf(comparison) } : undefined;

  // As if one more pair had changed, since a few pairs of yes or no may all agree by chance.
  const added = 1 / comparison.n;
  const copied = comparison.n === clusters && repeats > 1;
  return {
    ...noise,
    ...(copied ? { between: between + added } : { within: within + added }),
    shares: { control, variance: added + sum(means, (it) => Number(it) * (1 - Number(it))) },
  };
}

function stepOf({ totals }: Comparison): number | undefined {
  const changes = [...totals.values()].flatMap(({ sum, count }) => (sum === 0 ? [] : sum / count));
  if (2 * changes.length > totals.size) return undefined;
  return Math.sqrt(mean(changes, (it) => it ** 2) ?? 0);
}

/** The noise at the low and the high end of its interval. */
export function noiseInterval(comparison: Comparison, noise: Noise, level: number): [Noise, Noise] {
  const residuals = [...comparison.totals.values()].map(
    ({ sum, count }) => sum - count * (comparison.difference ?? 0),
  );
  const { low, high } = varianceFactors(residuals, level);

  const scaled = (factor: number): Noise => {
    const variance = factor * varianceOf(noise);
    // The variance within clusters rests on far more pairs, so the doubt is about the rest.
    const known = noise.isSplit ? noise.within : Infinity;
    const within = Math.min(known, variance * noise.repeats);
    return { ...noise, within, between: Math.max(0, variance - within / noise.repeats) };
  };
  return [scaled(low), scaled(high)];
}

/** What one of these claims has to reach in a report that spends `own` on them all. */
export function levelsAmong(family: readonly Claim[], own = ALPHA): Levels {
  return { own, corrected: (familyLevel(family, ALPHA) * own) / ALPHA };
}

/** The effect moves the control's share toward a half, where it is harder to find. */
function binaryPower(noise: Noise, shares: Shares, levels: Levels, effect: number): number {
  const { clusters, repeats, within } = noise;
  const from = Math.min(shares.control, 1 - shares.control, 1 - effect);
  const spread = sum([from, from + effect], (share) => share * (1 - share));
  const alike = within === 0 ? 1 : repeats;
  // At least the effect's share of the pairs must change.
  const variance = Math.max(
    (varianceOf(noise) * spread) / shares.variance,
    (effect * (1 - effect)) / alike,
  );

  if (alike <= 1)
    return mcnemarPower(clusters, Math.min(1, variance + effect ** 2), effect, levels.corrected);

  const lessContinuity = Math.max(0, effect - 1 / (clusters * repeats));
  return signFlipPower(clusters, levels)(lessContinuity / Math.sqrt(variance));
}

/** The chance that the report states an effect, by its true size in the measure's units. */
export function powerOf(noise: Noise, levels: Levels): (effect: number) => number {
  const { clusters, shares, step } = noise;
  if (clusters < FEWEST_CLUSTERS) return () => 0;
  if (shares) return (effect) => binaryPower(noise, shares, levels, Math.min(1, effect));

  const power = signFlipPower(clusters, levels);
  const variance = varianceOf(noise);
  const ifSmooth = (effect: number): number => power(effect / Math.sqrt(variance));
  if (!step) return ifSmooth;

  // An effect on tied data comes in steps, in some clusters and not in the others.
  return (effect) => {
    const moved = Math.min(1, effect / step);
    const changing = Math.min(1, moved + ((1 - moved) * variance) / step ** 2);
    return Math.min(ifSmooth(effect), mcnemarPower(clusters, changing, moved, levels.corrected));
  };
}

/** The smallest effect that is found with this chance. Null if none is. */
export function detectableEffect(noise: Noise, levels: Levels, power: number): number | null {
  const largest = noise.shares ? 1 : LARGEST_EFFECT * Math.sqrt(varianceOf(noise));
  const powerAt = powerOf(noise, levels);
  return powerAt(largest) < power ? null : bisect((it) => powerAt(it) >= power, 0, largest);
}
