import { withoutCopies } from '../../../analysis/arms.js';
import { compare } from '../../../analysis/compare.js';
import { estimate, integer, type Fields, type Mean } from '../../../analysis/fields.js';
import { levelOf } from '../../../analysis/level.js';
import { mcnemar, type PairedOutcomes } from '../../../stats/paired-outcomes.js';
import { DIFFERENCE, type Entry } from './results.js';
import type { Sample } from './samples.js';

/** A sample's recovery. Where it has a control, that is over their pairs, with copies counted once. */
export interface Recovery extends Entry {
  share: Mean;
  outcomes?: PairedOutcomes;
}

export function recoveryIn(sample: Sample, control: Sample | undefined): Recovery {
  if (!control) return { ...sample, share: levelOf(sample.observations) };

  const name = `recovery in ${sample.name} against ${control.params.condition}`;
  const claim = compare(name, sample, control);
  const share = levelOf(claim.pairs.flatMap(({ observations }) => observations[0] ?? []));

  const changes = withoutCopies(claim.pairs).map(({ difference }) => difference);
  const [gained = 0, lost = 0] = [1, -1].map((way) => changes.filter((it) => it === way).length);
  return { ...sample, others: [control], claim, share, outcomes: { pairs: claim.n, gained, lost } };
}

export const RATE = estimate<Recovery>('recovery_rate', ({ share }) => share);

export const PAIRED: Fields<Recovery> = {
  ...DIFFERENCE,
  p_blocked: ({ claim }) => claim?.p,
  mcnemar_p: ({ outcomes }) => outcomes && mcnemar(outcomes),
  pairs: integer(({ claim }) => claim?.n),
  gained: integer(({ outcomes }) => outcomes?.gained),
  lost: integer(({ outcomes }) => outcomes?.lost),
  dropped: integer(({ claim }) => claim?.dropped),
};
