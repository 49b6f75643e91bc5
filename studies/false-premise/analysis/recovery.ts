import { withoutCopies } from '../../../analysis/arms.js';
import { compare, levelOf, mcnemar, type Arm as Side } from '../../../analysis/index.js';
import { estimate, type Fields, type Mean } from '../../../analysis/table.js';
import type { PairedOutcomes } from '../../../stats/paired-outcomes.js';
import type { Arm } from './arms.js';
import type { Result } from './results.js';

/** An arm's recovery. Where it has a control, that is over their pairs, with copies counted once. */
export interface Recovery extends Result {
  share: Mean;
  outcomes?: PairedOutcomes;
}

export function recoveredIn({ name, episodes }: Arm): Side {
  return {
    name,
    observations: episodes.map(({ unit, health, recovered }) => ({
      unit,
      health,
      value: recovered,
    })),
  };
}

export function recoveryIn(arm: Arm, control: Arm | undefined): Recovery {
  if (!control) return { ...arm, share: levelOf(recoveredIn(arm).observations) };

  const name = `recovery in ${arm.name} against ${control.cell.params.condition}`;
  const comparison = compare(name, recoveredIn(arm), recoveredIn(control));
  const share = levelOf(comparison.pairs.flatMap(({ observations }) => observations[0] ?? []));

  const changes = withoutCopies(comparison.pairs).map(({ values: [a = 0, b = 0] }) => a - b);
  const [gained = 0, lost = 0] = [1, -1].map((way) => changes.filter((it) => it === way).length);
  const outcomes = { pairs: changes.length, gained, lost };
  return { ...arm, others: [control], comparison, share, outcomes };
}

export const DIFFERENCE = estimate<Result>('difference', ({ comparison }) => comparison);

function count(of: (result: Recovery) => number | undefined): Fields<Recovery>[string] {
  return ['integer', of];
}

export const PAIRED: Fields<Recovery> = {
  ...DIFFERENCE,
  p_blocked: ({ comparison }) => comparison?.p,
  mcnemar_p: ({ outcomes }) => outcomes && mcnemar(outcomes),
  pairs: count(({ outcomes }) => outcomes?.pairs),
  gained: count(({ outcomes }) => outcomes?.gained),
  lost: count(({ outcomes }) => outcomes?.lost),
  dropped: count(({ comparison }) => comparison?.dropped),
};

export function controlRate({ comparison }: Result): number | null | undefined {
  return comparison?.means[1];
}
