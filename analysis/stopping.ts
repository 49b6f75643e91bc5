import { max, range } from 'd3-array';
import { InputError } from '../core/input/errors.js';
import { clusterOf } from '../core/items/duplicates.js';
import type { Study } from '../core/study/study.js';
import type { ResolvedSweep } from '../core/sweep/design.js';
import { currentLook, roundedP } from '../core/sweep/looks.js';
import { primaryTest, type PrimaryTest } from '../core/sweep/primary.js';
import type { Look, Stopping, StopPlan } from '../core/sweep/stop.js';
import { counted } from '../core/values/text.js';
import { leastEnough } from '../stats/bisect.js';
import { FEWEST_CLUSTERS } from '../stats/bootstrap.js';
import { spendingLevels } from '../stats/group-sequential.js';
import { MOST_FLIPPED, pairedTest } from '../stats/paired-test.js';
import { westfallYoung } from '../stats/westfall-young.js';
import { ALPHA } from './alpha.js';
import { allEffects, effectsIn } from './effects.js';
import { primaryTestCount } from './primary.js';
import { evidenceOf } from './sections/evidence.js';
import { readUnits, type AnyData } from './units/read-units.js';
import { judge } from './verdicts.js';

/** The most that a look may be given so that it can pass at all: enough for 9 clusters. */
const MOST_RAISED = ALPHA / 10;

/** The levels are worked out for large samples. Small ones pass them more often, which this leaves room for. */
const SPENT = 0.9 * ALPHA;

/** What decides how small the primary test's p can be. */
export interface LookedAt {
  /** Distinct items. With fewer than two, the seeds are the clusters. */
  items: number;
  contrasts: number;
}

/** The p when every cluster shows the effect. Sign flips can give none smaller. */
function leastP(clusters: number, contrasts: number): number {
  if (clusters < FEWEST_CLUSTERS) return 1;
  if (clusters > MOST_FLIPPED) return 0;

  const totals = range(clusters).map((cluster) => 1 + cluster / clusters / 10);
  const test = { p: pairedTest(totals), scores: new Map(totals.map((it, at) => [`${at}`, it])) };
  const [least] = westfallYoung(contrasts > 1 ? [test, test] : [test]);
  // A little more, so that rounding cannot keep that p from passing.
  return (least ?? 1) * (1 + 1e-9);
}

/** Null if no data could pass the first look. */
export function levelsOf(at: number[], { items, contrasts }: LookedAt): number[] | null {
  const leasts = at.map((seeds) => leastP(items > 1 ? items : seeds, contrasts));
  const levels = spendingLevels(
    at.map((seeds, look) => {
      const least = leasts[look] ?? 1;
      const isRaised = least <= MOST_RAISED && look < at.length - 1;
      return { fraction: seeds / (at.at(-1) ?? seeds), least: isRaised ? least : 0 };
    }),
    SPENT,
  );
  return (leasts[0] ?? 1) <= (levels[0] ?? 0) ? levels : null;
}

/** The looks of a sweep file with their levels. Throws an InputError. */
export function planLooks(sweep: ResolvedSweep): StopPlan | undefined {
  const { study, items, looks } = sweep;
  const primary = primaryTest(sweep.primary, sweep.edition);
  if (!looks || !primary) return undefined;

  const lookedAt = {
    items: new Set(items.map((item) => clusterOf(study, item))).size,
    contrasts: primaryTestCount(sweep, primary),
  };
  const levels = levelsOf(looks, lookedAt);
  if (levels) return { at: looks, levels };

  const [first = 0] = looks;
  const enough = leastEnough((clusters) => leastP(clusters, lookedAt.contrasts) <= MOST_RAISED, 12);
  const [clusters, noun, cure] =
    lookedAt.items > 1
      ? [lookedAt.items, 'distinct item', `Items are the clusters, so use ${enough} or more`]
      : [first, 'seed', `Put the first look at ${enough} seeds or more`];
  const why =
    clusters < FEWEST_CLUSTERS
      ? `a test needs ${FEWEST_CLUSTERS}`
      : `they give no p below ${roundedP(leastP(clusters, lookedAt.contrasts))}, which is more than an early look can spend`;
  throw new InputError({
    path: ['stop', 'at', 0],
    message: `the first look could never pass: it has ${counted(clusters, noun)}, and ${why}. ${cure}, or use seeds in place of stop`,
  });
}

/** The decision at a look, from the episodes of its seeds. It judges them as the report does. */
export async function decideLook(
  study: Study,
  data: AnyData,
  { primary, stop }: { primary: PrimaryTest; stop: Stopping },
): Promise<Look> {
  const { index, seeds, level } = currentLook(stop);
  const evidence = evidenceOf(study, data, (await readUnits(study, data)).units, { primary });
  const measures = evidence.measures.filter(({ name }) => name === primary.measure);
  const claims = allEffects(effectsIn({ ...evidence, measures }))
    .filter(({ isPrimary }) => isPrimary)
    .map(({ comparison }) => comparison);

  const verdicts = [...judge(claims).values()];
  const p = verdicts.some(({ adjusted }) => adjusted === null)
    ? null
    : (max(verdicts, ({ adjusted }) => adjusted) ?? null);

  if (p !== null && p <= level && verdicts.every(({ holds }) => holds))
    return { seeds, p, decision: 'settled' };
  return { seeds, p, decision: index < stop.at.length - 1 ? 'continue' : 'unsettled' };
}
