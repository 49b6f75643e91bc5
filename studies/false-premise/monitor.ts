import type { FactOf } from './facts.js';
import { roundsOpenToDissent, type Params } from './params.js';
import type { State } from './state.js';

type Indices = (number | null)[];

/** How many of the latest rounds in a row are at or above the threshold. */
function streak(indices: Indices, { threshold }: Params): number {
  return indices.length - 1 - indices.findLastIndex((index) => index === null || index < threshold);
}

/** The group's state after the latest round. It is recorded in every condition. */
export function phaseOf(indices: Indices, params: Params): FactOf<'coherence.measured'>['phase'] {
  const [latest = null, previous = null] = indices.toReversed();
  if (latest === null) return null;
  if (streak(indices, params) >= params.patience) return 'over_converged';

  const rising = previous !== null && latest > previous;
  return rising || latest >= params.threshold ? 'converging' : 'diverse';
}

/** What orders dissent in the coming round, if anything. */
export function triggerFor(state: State): FactOf<'dissent.ordered'>['trigger'] | null {
  const { params, random } = state.episode;
  const round = state.coherence.length + 1;
  const open = roundsOpenToDissent(params);
  if (!open.includes(round)) return null;

  if (params.condition === 'random_dissent') {
    const order = random('interventions').shuffle(open);
    return order.slice(0, params.random_interventions).includes(round) ? 'random' : null;
  }
  return params.condition === 'dissent' && monitorFires(state) ? 'monitor' : null;
}

function monitorFires({ episode: { params }, coherence, interventions }: State): boolean {
  if (interventions.length >= params.max_interventions) return false;

  // It ignores `cooldown` rounds, starting with the one in which it intervened.
  const last = interventions.at(-1);
  const watched = coherence.slice(last === undefined ? 0 : last - 1 + params.cooldown);
  return streak(watched, params) >= params.patience;
}
