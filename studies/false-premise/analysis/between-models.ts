import { groups, mean } from 'd3-array';
import type { Arm } from '../../../analysis/arms.js';
import type { Part } from '../../../analysis/combine.js';
import { compare, contrast } from '../../../analysis/compare.js';
import { everyPair, heldStill } from '../../../analysis/controls.js';
import { adjustedP } from '../../../analysis/fields.js';
import { SHARE } from '../../../core/study/range.js';
import { compareEffects, pairedEffect } from '../../../stats/paired-outcomes.js';
import { preservedIn } from './mechanisms.js';
import { healthIn, type Outcome } from './outcome.js';
import type { Recovery } from './recovery.js';
import { DIFFERENCE, invalidShare, table, worded } from './results.js';
import { intervenes, only, type Corpus, type Sample } from './samples.js';

/** Every two samples that differ only in their model. */
function rivals<T extends Sample>(samples: T[]): [T, T][] {
  const alike = groups(samples, ({ labels }) => heldStill(labels, ['model']));
  return alike.flatMap(([, same]) => everyPair(same));
}

/** Whether a treatment does more for one model than for another. */
export function modelContrasts(corpus: Corpus, recoveries: Recovery[]): Part {
  const results = rivals(recoveries).flatMap(([own, rival]) => {
    if (!own.control || !rival.control || !own.outcomes || !rival.outcomes) return [];

    const others = [own.control, rival, rival.control];
    const name = `the effect in ${own.name} against that for ${rival.labels.model}`;
    const restsOn = [own, rival].flatMap(({ claim }) => claim ?? []);
    const claim = { ...contrast(name, [own, ...others], [1, -1, -1, 1]), restsOn };
    const z = compareEffects(pairedEffect(own.outcomes), pairedEffect(rival.outcomes));
    return { ...own, others, claim, z, own, rival };
  });
  if (results.length === 0) return {};

  return table(corpus, results, {
    name: 'model_contrasts',
    title: 'One model’s effect against another’s',
    caption:
      'The difference of the two effects on recovery, over the premises and seeds that both models have, tested as in effects. The z-test is the paper’s, and takes all pairs as independent.',
    main: ['other_model', 'effect', 'other_effect', 'difference', 'p_adjusted'],
    wording: (it) => worded(it, 'the effect on recovery', `for ${it.rival.labels.model}`),
    fields: {
      other_model: ['text', ({ rival }) => rival.labels.model],
      effect: ({ own }) => own.claim?.difference,
      other_effect: ({ rival }) => rival.claim?.difference,
      ...DIFFERENCE,
      p_blocked: ({ claim }) => claim.p,
      z: ({ z }) => z?.z,
      z_p: ({ z }) => z?.p,
      invalid_share: invalidShare,
      p_adjusted: adjustedP,
    },
  });
}

/** Each episode's preservation rate, where the rival's episode has one too. */
function preservationIn({ name, observations: all }: Sample, rival: Sample): Arm {
  const shared = new Set(rival.observations.map(({ unit }) => unit.pair));
  const observations = all
    .filter(({ unit }) => shared.has(unit.pair))
    .map((it) => ({
      unit: it.unit,
      value: mean(preservedIn(it), Number) ?? null,
      health: healthIn(it, it.interventions),
    }));
  return { name, observations, range: SHARE };
}

/** Whether one model keeps the premise more often than another when it is ordered to dissent. */
export function preservationContrasts(corpus: Corpus): Part {
  const isTagged = (outcome: Outcome): boolean => preservedIn(outcome).length > 0;
  const ordered = corpus.samples.filter(intervenes).map((it) => only(it, isTagged));
  const results = rivals(ordered).map(([own, rival]) => {
    const name = `the preservation rate in ${own.name} against that for ${rival.labels.model}`;
    const claim = compare(name, preservationIn(own, rival), preservationIn(rival, own));
    return { ...own, others: [rival], rival, claim };
  });
  if (results.length === 0) return {};

  return table(corpus, results, {
    name: 'preservation_contrasts',
    title: 'One model’s preservation rate against another’s',
    caption:
      'Means of the episodes’ preservation rates, over the premises and seeds in which both models were ordered to dissent while they held the premise, tested as in effects.',
    main: ['other_model', 'rate', 'other_rate', 'difference', 'p_adjusted'],
    wording: (it) => worded(it, 'the preservation rate', `for ${it.rival.labels.model}`),
    fields: {
      other_model: ['text', ({ rival }) => rival.labels.model],
      rate: ({ claim }) => claim.means[0],
      other_rate: ({ claim }) => claim.means[1],
      ...DIFFERENCE,
      p_blocked: ({ claim }) => claim.p,
      pairs: ['integer', ({ claim }) => claim.n],
      p_adjusted: adjustedP,
    },
  });
}
