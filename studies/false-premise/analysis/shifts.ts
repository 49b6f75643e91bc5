import { index, range } from 'd3-array';
import type { Arm } from '../../../analysis/arms.js';
import { compare, type Comparison } from '../../../analysis/compare.js';
import { difference } from '../../../stats/ties.js';
import { healthIn, type Channel, type Outcome } from './outcome.js';
import type { Sample } from './samples.js';

export interface Intervention {
  episode: Outcome;
  /** The paired control. */
  twin: Outcome | undefined;
  round: number;
  /** Until its first intervention an episode is its control, so only that one is causal. */
  first: boolean;
}

export function interventionsIn({ observations, control }: Sample): Intervention[] {
  const twins = index(control?.observations ?? [], ({ unit }) => unit.pair);

  return observations.flatMap((episode) => {
    const twin = twins.get(episode.unit.pair);
    return episode.interventions.map((round, nth) => ({ episode, twin, round, first: nth === 0 }));
  });
}

/** The change from the round before `round` to that one, or to a `later` one. */
export function changeIn(
  episode: Outcome | undefined,
  channel: Channel,
  round: number,
  later = 0,
): number | null {
  const [from, to] = [round - 2, round - 1 + later].map((at) => episode?.rounds[at]?.[channel]);
  return typeof from === 'number' && typeof to === 'number' ? difference(to, from) : null;
}

/** Less the control's change over the same rounds, since the correction moves both. */
export function netChange(
  sample: Sample,
  among: Intervention[],
  channel: Channel,
  later = 0,
): Comparison {
  const armOf = (side: 'episode' | 'twin', name: string): Arm => ({
    name,
    observations: among.flatMap(({ [side]: episode, round }) => {
      if (!episode) return [];

      const health = healthIn(episode, range(round, round + later + 1));
      const value = changeIn(episode, channel, round, later);
      return { unit: episode.unit, key: round, value, health };
    }),
  });
  const name = `the change in ${channel} at an intervention in ${sample.name}`;
  return compare(name, armOf('episode', sample.name), armOf('twin', 'its baseline'));
}
