// What can differ between the arms of a comparison beside the treatment, and whether it does.
import { greatestIndex, leastIndex, max, mean, sum } from 'd3-array';
import type { Health, Tally } from '../../core/study/unit.js';
import { tTail } from '../../stats/distributions.js';
import { clusteredMean } from '../../stats/mean-interval.js';
import { difference } from '../../stats/ties.js';
import { totalsOf, type Observation, type Term } from '../arms.js';
import { FAULT_WORDS, FAULTS, type Fault } from '../health.js';
import { percent } from '../wording.js';

/** A gap in shares this wide counts even if chance could have made it. */
const WIDE_GAP = 0.2;

const CURES: Record<Fault, string> = {
  reasked: 'make the reply easier to give',
  cut: 'raise max_tokens',
  refused: 'reword what is refused, or use another model',
  invalid: 'make the reply easier to give, or use a model that can give it',
};

/** One thing that went wrong, such as the replies to one ask being cut. */
export interface Flaw {
  kind: Fault | 'changed' | 'missing';
  /** `replies to gift were cut at the token cap`. */
  what: string;
  cure: string;
  /** How much of one arm's episode it touches, from 0 to 1. Null if that arm is beside the point. */
  shareIn(term: Term, arm: number): number | null;
  /** Of how many replies that is a share. */
  questionsIn(observation: Observation): number;
  /** It is known to act otherwise in one arm than in another. */
  isUnlike?: boolean;
}

export interface Gap {
  /** By term, the same weighted sum of the flaw's shares as is taken of the values. */
  apart: number[];
  /** Their mean, and its standard error. */
  mean: number;
  se: number;
  /** The mean as a difference of two shares. */
  size: number;
  /** Chance does not explain it at this level, or it is wide. */
  isUneven(level: number): boolean;
}

export function healthIn(observation: Observation): Health {
  return observation.health ?? observation.unit.health;
}

const observationsIn = (terms: readonly Term[]): Observation[] =>
  terms.flatMap(({ observations }) => observations.flatMap((it) => it ?? []));

export const scaleOf = ({ weights }: Term): number => max(weights, Math.abs) ?? 1;

export function gapIn(terms: readonly Term[], { shareIn }: Flaw): Gap {
  const byTerm = new Map(
    terms.map((term) => {
      const parts = term.weights.map((weight, arm) => weight * (shareIn(term, arm) ?? 0));
      const [up = 0, down = 0] = [1, -1].map((way) => sum(parts, (it) => Math.max(0, way * it)));
      return [term, difference(up, down)];
    }),
  );
  const totals = [...totalsOf(terms, (term) => byTerm.get(term) ?? 0).values()];
  const { mean: centre, se } = clusteredMean(totals);
  const size = Math.abs(mean(byTerm, ([term, apart]) => apart / scaleOf(term)) ?? 0);

  return {
    apart: [...byTerm.values()],
    mean: centre,
    se,
    size,
    isUneven: (level) =>
      size >= WIDE_GAP ||
      (size > 0 && (se === 0 || 2 * tTail(Math.abs(centre) / se, totals.length - 1) < level)),
  };
}

/** `replies were refused unevenly (60.0% in A, against 0.0% in B)`. */
export function described({ what, shareIn }: Flaw, terms: readonly Term[], arms: string[]): string {
  const shares = arms.map((_, arm) => mean(terms, (term) => shareIn(term, arm)));
  if (arms.length === 1) return `${what} (${percent(shares[0])})`;

  const ends = [greatestIndex(shares), leastIndex(shares)].map((at) => at ?? 0);
  const gap = ends.map((arm) => `${percent(shares[arm])} in ${arms[arm]}`).join(', against ');
  return `${what} unevenly (${gap})`;
}

function replyFlaw(
  kind: Fault,
  ask: string | undefined,
  isLast: boolean,
  terms: readonly Term[],
): Flaw {
  // An episode that was not asked this is held to its usual rate.
  const tallyIn = (observation: Observation): Tally => {
    const health = healthIn(observation);
    const own = (ask === undefined ? undefined : health.asks?.get(ask)) ?? health;
    return isLast ? own.last : own;
  };

  return {
    kind,
    what: `${isLast ? 'last-round ' : ''}replies${ask ? ` to ${ask}` : ''} were ${FAULT_WORDS[kind]}`,
    cure: CURES[kind],
    shareIn({ observations }, arm) {
      const tally = observations[arm] && tallyIn(observations[arm]);
      return tally ? tally[kind] / Math.max(1, tally.questions) : null;
    },
    questionsIn: (observation) => tallyIn(observation).questions,
    isUnlike:
      kind === 'invalid' &&
      terms.some(
        ({ observations }) =>
          new Set(observations.flatMap((it) => it?.standInFor?.(ask ?? '') ?? [])).size > 1,
      ),
  };
}

/** Each fault that occurs, ask by ask: over all rounds, and in the last, where outcomes are decided. */
export function replyFlaws(terms: readonly Term[]): Flaw[] {
  const found = new Map<string, [Fault, string | undefined, boolean]>();

  for (const whole of observationsIn(terms).map(healthIn)) {
    if (FAULTS.every((kind) => whole[kind] === 0)) continue;

    for (const [ask, health] of whole.asks ?? [[undefined, whole] as const]) {
      for (const kind of FAULTS) {
        if (health[kind] > 0) found.set(`${kind} all ${ask}`, [kind, ask, false]);
        if (health.last[kind] > 0 && health.last.questions < health.questions)
          found.set(`${kind} last ${ask}`, [kind, ask, true]);
      }
    }
  }
  return Array.from(found.values(), (about) => replyFlaw(...about, terms));
}

/** Each version of a model that answered under several. It matters only among the arms that share the model. */
export function changeFlaws(terms: readonly Term[]): Flaw[] {
  const servedIn = (it: Observation | undefined): Health['served'] =>
    it && (it.health?.served ?? it.unit.health.served);

  const versions = new Map<string, Set<string>>();
  for (const observation of observationsIn(terms)) {
    for (const [model, own] of servedIn(observation) ?? []) {
      const all = versions.get(model) ?? new Set<string>();
      for (const version of own) all.add(version);
      versions.set(model, all);
    }
  }

  return [...versions].flatMap(([model, all]) =>
    [...(all.size > 1 ? all : [])].map((version): Flaw => ({
      kind: 'changed',
      what: `${model} changed, and answered as ${version}`,
      cure: 'play both arms on one version of the model, in a new sweep',
      shareIn({ observations, weights }, arm) {
        const uses = observations.map((it) => servedIn(it)?.get(model));
        const isShared = Math.abs(sum(weights, (it, at) => (uses[at] ? it : 0))) < 1e-9;
        const own = uses[arm];
        return isShared && own ? Number(own.has(version)) / own.size : null;
      },
      questionsIn: () => 1,
    })),
  );
}
