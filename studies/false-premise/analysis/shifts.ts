import { index, range } from 'd3-array';
import { compare, type Comparison, type Observation } from '../../../analysis/index.js';
import { difference } from '../../../stats/ties.js';
import type { Arm } from './arms.js';
import { healthIn, type Channel, type Summary } from './summary.js';

export interface Intervention {
  episode: Summary;
  /** The paired baseline. */
  twin: Summary | undefined;
  round: number;
  /** Until its first intervention an episode is its baseline, so only that one is causal. */
  first: boolean;
}

export function interventionsIn({ episodes, baseline }: Arm): Intervention[] {
  const twins = index(baseline?.episodes ?? [], ({ unit }) => unit.pair);

  return episodes.flatMap((episode) => {
    const twin = twins.get(episode.unit.pair);
    return episode.interventions.map((round, nth) => ({ episode, twin, round, first: nth === 0 }));
  });
}

/** The change from the round before `round` to that one, or to a `later` one. */
export function changeIn(
  episode: Summary | undefined,
  channel: Channel,
  round: number,
  later = 0,
): number | null {
  const [from, to] = [round - 2, round - 1 + later].map((at) => episode?.rounds[at]?.[channel]);
  return typeof from === 'number' && typeof to === 'number' ? difference(to, from) : null;
}

/** Less the baseline's change over the same rounds, since the correction moves both. */
export function netChange(
  arm: Arm,
  among: Intervention[],
  channel: Channel,
  later = 0,
): Comparison {
  const observed = (side: 'episode' | 'twin'): Observation[] =>
    among.flatMap(({ [side]: episode, round }) => {
      if (!episode) return [];

      const value = changeIn(episode, channel, round, later);
      return {
        unit: episode.unit,
        key: round,
        value,
        health: healthIn(episode, range(round, round + later + 1)),
      };
    });

  return compare(
    `the change in ${channel} at an intervention in ${arm.name}`,
    { name: arm.name, observations: observed('episode') },
    { name: 'its baseline', observations: observed('twin') },
  );
}
