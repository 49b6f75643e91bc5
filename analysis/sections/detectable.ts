import { extent, groups } from 'd3-array';
import type { Claim } from '../../core/study/claim.js';
import { currentLook, hasStopped } from '../../core/sweep/looks.js';
import { priceOfLooks } from '../after-looks.js';
import { ALPHA } from '../alpha.js';
import type { Part } from '../combine.js';
import { isComparison, type Comparison } from '../compare.js';
import { allEffects, type Effect, type Effects } from '../effects.js';
import type { Result } from '../fields.js';
import { detectableEffect, levelsAmong, noiseOf } from '../power/noise.js';
import { tableSection } from '../table.js';
import { present } from '../wording.js';
import type { Evidence } from './evidence.js';

const POWER = 0.8;
const CHANCE = `an ${100 * POWER}% chance`;
const MOST_SENTENCES = 3;

interface Reach extends Result {
  comparison: Comparison;
  contrast?: Effect;
  effect: number | null;
}

function sentence(about: string, own: Reach[]): string {
  const [first] = own;
  const known = own.filter(({ effect }) => effect !== null);
  const [least, most] = extent(known, ({ effect }) => effect).map((it) =>
    (known[0] ?? first)?.comparison.format(it ?? null).replace('+', ''),
  );
  if (known.length > 0) {
    const size = least === most ? least : `${least} to ${most}, depending on the contrast`;
    const rest = known.length < own.length ? ' For some contrasts the data give no such size.' : '';
    return `For ${about}, this report had ${CHANCE} of finding a difference of ${size}.${rest}`;
  }

  if (own.every(({ comparison }) => !comparison.obstacle && !noiseOf(comparison)))
    return `For ${about}, the differences do not vary, so no size can be given.`;
  const obstacle = first?.comparison.obstacle;
  return obstacle
    ? `For ${about}, this report could not have found a difference of any size: ${obstacle}.`
    : `For ${about}, there are too few data for ${CHANCE} of finding a difference of any size.`;
}

/** What size of effect each comparison could have found, so that "no clear difference" can be read. */
export function detectable(
  { primary, measures, stop, unplanned }: Evidence,
  effects: Effects,
  { own, all }: Record<'own' | 'all', Claim[]>,
): Part {
  const looked = stop && hasStopped(stop) ? currentLook(stop).level : undefined;
  const level = (looked ?? ALPHA) / priceOfLooks(unplanned);
  const primaries = all.filter((claim) => claim.primary);
  const [exploratory, confirmatory] = [levelsAmong(all, level), levelsAmong(primaries, level)];

  function reachOf(comparison: Comparison, contrast?: Effect): Reach {
    const noise =
      comparison.obstacle || comparison.doubt?.isUnbounded ? undefined : noiseOf(comparison);
    const levels = comparison.primary ? confirmatory : exploratory;
    const seen = noise ? detectableEffect(noise, levels, POWER) : null;
    const effect = seen && seen + comparison.allowance;
    const place = { measure: contrast?.measure.name ?? null, axis: contrast?.axis ?? null };
    const labels = { test: comparison.name, ...place, n: comparison.n, effect };
    return { comparison, contrast, effect, labels };
  }
  const reaches = [
    ...allEffects(effects)
      .filter(({ claim }) => claim)
      .map((it) => reachOf(it.comparison, it)),
    ...own.filter(isComparison).map((it) => reachOf(it)),
  ];
  if (reaches.length === 0) {
    const findings = ['This report compares no conditions, so it could not have found an effect.'];
    return all.length === 0 ? { findings } : {};
  }

  const lead = measures[0]?.name;
  const pooledEffects = new Set<Effect | undefined>(effects.mainEffects);
  const leading = groups(
    reaches
      .filter(
        ({ contrast: it }) =>
          it?.isPrimary || (!primary && it?.measure.name === lead && pooledEffects.has(it)),
      )
      .toSorted((a, b) => Number(b.comparison.primary) - Number(a.comparison.primary)),
    ({ contrast, comparison }) =>
      contrast?.axis && !contrast.isTrend
        ? `the effect of ${contrast.axis} on ${contrast.measure.label}`
        : comparison.name,
  );
  const told = leading.length > 0 ? leading : groups(reaches, ({ comparison }) => comparison.name);

  const table = tableSection(reaches, {
    name: 'detectable',
    title: 'The smallest effect that each test could have found',
    caption:
      `A true difference of this size, in the measure’s units, had ${CHANCE} of being stated, after this report’s correction${looked ? ' and at the look that ended the sweep' : ''}. ` +
      'It rests on how much the pairs vary and on what was not seen, and not on the effect that they show.',
    main: ['n', 'effect'],
    isMain: ({ comparison }) => Boolean(comparison.primary),
    fields: { test: 'text', measure: 'text', axis: 'text', n: 'integer', effect: 'number' },
  });
  const sentences = present(
    ...told.slice(0, MOST_SENTENCES).map(([about, reaches]) => sentence(about, reaches)),
    reaches.some(({ effect }) => effect !== null) &&
      'Where it found no clear difference, a smaller one may well be real. The table detectable has the size for each paired comparison.',
  );
  return [table, { findings: sentences }];
}
