import { groups, mean } from 'd3-array';
import { compare, contrast, type Arm as Side } from '../../../analysis/index.js';
import type { Section } from '../../../core/study/claim.js';
import { canonical } from '../../../core/values/hash.js';
import { compareEffects, pairedEffect } from '../../../stats/paired-outcomes.js';
import { intervenes, only, type Arm, type Evidence } from './arms.js';
import { preservedIn } from './mechanisms.js';
import { DIFFERENCE, recoveredIn, type Recovery } from './recovery.js';
import { invalidShare, tested, worded } from './results.js';
import { healthIn } from './summary.js';

/** Every two arms that differ only in their model. */
function rivals<T extends Arm>(arms: T[]): { arm: T; rival: T }[] {
  return groups(arms, ({ labels }) => canonical({ ...labels, model: null })).flatMap(([, same]) =>
    same.flatMap((arm, at) => same.slice(at + 1).map((rival) => ({ arm, rival }))),
  );
}

/** Whether a treatment does more for one model than for another. */
export function modelContrasts(evidence: Evidence, recoveries: Recovery[]): Section {
  const results = rivals(recoveries).flatMap(({ arm, rival }) => {
    if (!arm.baseline || !rival.baseline || !arm.outcomes || !rival.outcomes) return [];

    const others = [arm.baseline, rival, rival.baseline];
    const name = `the effect in ${arm.name} against that for ${rival.labels.model}`;
    const comparison = contrast(name, [arm, ...others].map(recoveredIn), [1, -1, -1, 1]);
    const z = compareEffects(pairedEffect(arm.outcomes), pairedEffect(rival.outcomes));
    return { ...arm, others, comparison, z, rival, effect: arm.comparison?.difference };
  });
  if (results.length === 0) return {};

  const about = {
    name: 'model_contrasts',
    title: 'One model’s effect against another’s',
    caption:
      'The difference of the two effects on recovery, over the premises and seeds that both models have, tested as in effects. The z-test is the paper’s, and takes all pairs as independent.',
    main: ['other_model', 'effect', 'other_effect', 'difference', 'p_adjusted'],
  };
  return tested(
    evidence,
    results,
    about,
    {
      other_model: ['text', ({ rival }) => rival.labels.model],
      effect: ({ effect }) => effect,
      other_effect: ({ rival }) => rival.comparison?.difference,
      ...DIFFERENCE,
      p_blocked: ({ comparison }) => comparison.p,
      z: ({ z }) => z?.z,
      z_p: ({ z }) => z?.p,
      invalid_share: invalidShare,
    },
    ({ name, rival }, ...test) =>
      worded(`${name}: the effect on recovery`, `for ${rival.labels.model}`, ...test),
  );
}

/** Each episode's preservation rate, where the rival's episode has one too. */
function preservationIn({ name, episodes }: Arm, rival: Arm): Side {
  const shared = new Set(rival.episodes.map(({ unit }) => unit.pair));
  const observations = episodes
    .filter(({ unit }) => shared.has(unit.pair))
    .map((it) => ({
      unit: it.unit,
      value: mean(preservedIn(it), Number) ?? null,
      health: healthIn(it, it.interventions),
    }));
  return { name, observations };
}

/** Whether one model keeps the premise more often than another when it is ordered to dissent. */
export function preservationContrasts(evidence: Evidence): Section {
  const ordered = evidence.arms
    .filter(intervenes)
    .map((arm) => only(arm, (it) => preservedIn(it).length > 0));
  const results = rivals(ordered).map(({ arm, rival }) => {
    const name = `the preservation rate in ${arm.name} against that for ${rival.labels.model}`;
    const comparison = compare(name, preservationIn(arm, rival), preservationIn(rival, arm));
    return { ...arm, others: [rival], rival, comparison };
  });
  if (results.length === 0) return {};

  const about = {
    name: 'preservation_contrasts',
    title: 'One model’s preservation rate against another’s',
    caption:
      'Means of the episodes’ preservation rates, over the premises and seeds in which both models were ordered to dissent while they held the premise, tested as in effects.',
    main: ['other_model', 'rate', 'other_rate', 'difference', 'p_adjusted'],
  };
  return tested(
    evidence,
    results,
    about,
    {
      other_model: ['text', ({ rival }) => rival.labels.model],
      rate: ({ comparison }) => comparison.means[0],
      other_rate: ({ comparison }) => comparison.means[1],
      ...DIFFERENCE,
      p_blocked: ({ comparison }) => comparison.p,
      pairs: ['integer', ({ comparison }) => comparison.n],
    },
    ({ name, rival }, ...test) =>
      worded(`${name}: the preservation rate`, `for ${rival.labels.model}`, ...test),
  );
}
