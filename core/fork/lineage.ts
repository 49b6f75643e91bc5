// How an episode of a fork differs from its parent. Each function also takes an episode of no fork.
import type { Cell } from '../cells/cell.js';
import type { Label } from '../values/random.js';
import type { Treatment } from './treatment.js';

export interface Lineage<Params = unknown> {
  /** The id of the episode that was forked. */
  parent: string;
  /** Those that the episode began with. */
  params: Params;
  /** Every fork behind it, the oldest first. */
  treatments: Treatment[];
  /** Its branch in each of them, from 1. */
  branches: number[];
  /** For each of them that forces a reply, the speakers of that round who cannot have heard it. */
  preceding?: (string[] | null)[] | undefined;
}

interface Forkable<Params = unknown> {
  params: Params;
  fork?: Lineage<Params> | undefined;
}

/** The parameters in force in a round. Where two forks change one, the newer wins. */
export function paramsAt<Params>(params: Params, treatments: Treatment[], round: number): Params {
  return treatments
    .filter((treatment) => treatment.params && treatment.round <= round)
    .reduce((now, treatment) => ({ ...now, ...treatment.params }), params);
}

/** These cells, and a forked one again with each later set of parameters that it plays under. */
export function withLaterParams(cells: Cell[]): Cell[] {
  return cells.flatMap((cell) => {
    const treatments = cell.fork?.treatments ?? [];
    const later = treatments
      .filter(({ params }) => params)
      .map(({ round }) => ({ ...cell, params: paramsAt(cell.params, treatments, round) }));
    return [cell, ...later];
  });
}

/** The episode with the parameters that were in force in a round, for rendering a past round again. */
export function episodeAt<E extends Forkable>(episode: E, round: number): E {
  const { fork } = episode;
  if (!fork) return episode;

  const params = paramsAt(fork.params, fork.treatments, round);
  return params === episode.params ? episode : { ...episode, params };
}

const labelsOf = (branches: number[]): Label[] => branches.map((branch) => `branch ${branch}`);

/** Labels that make a draw of this round the branch's own. They are the same in both arms. */
export function branchLabels({ fork }: Forkable, round: number): Label[] {
  if (!fork) return [];

  const forks = fork.treatments.findLastIndex(({ resampled }) => resampled <= round) + 1;
  return labelsOf(fork.branches.slice(0, forks));
}

/**
 * For a speaker of this round, the treatments that lie behind its call and the labels of its seed. A
 * call that follows a forced reply is the branch's own, or one draw's luck would pass for the effect.
 */
export function branchingIn(
  { fork }: Forkable,
  round: number,
): (speaker: string) => { behind: Treatment[]; labels: Label[] } {
  const { treatments = [], branches = [], preceding = [] } = fork ?? {};
  const earlier = preceding.map((speakers, at) =>
    speakers && treatments[at]?.round === round ? new Set(speakers) : undefined,
  );

  return (speaker) => {
    const isBehind = ({ resampled }: Treatment, at: number): boolean =>
      resampled <= round || earlier[at]?.has(speaker) === false;
    const forks = treatments.findLastIndex(isBehind) + 1;
    return { behind: treatments.filter(isBehind), labels: labelsOf(branches.slice(0, forks)) };
  };
}

/** The treatments that begin in this round. */
export function treatmentsIn({ fork }: Forkable, round: number): Treatment[] {
  return fork?.treatments.filter((treatment) => treatment.round === round) ?? [];
}
