import { extent, groups } from 'd3-array';
import type { Claim } from '../../core/study/claim.js';
import { currentLook, hasStopped } from '../../core/sweep/looks.js';
import type { AnalysisTable } from '../../core/views/analysis.js';
import { FEWEST_CLUSTERS } from '../../stats/bootstrap.js';
import { isComparison, type Comparison } from '../compare.js';
import { levelsAmong } from '../power/levels.js';
import { detectableEffect, noiseOf } from '../power/noise.js';
import { percent } from '../wording.js';
import type { Contrast } from './contrasts.js';
import type { Evidence } from './evidence.js';

const POWER = 0.8;
const CHANCE = `an ${percent(POWER).replace('.0', '')} chance`;
const MOST_SENTENCES = 3;

interface Reach {
  comparison: Comparison;
  contrast?: Contrast;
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

  if (own.every(({ comparison }) => comparison.clusters >= FEWEST_CLUSTERS && !noiseOf(comparison)))
    return `For ${about}, the differences do not vary, so no size can be given.`;
  const obstacle = first?.comparison.obstacle;
  return obstacle
    ? `For ${about}, this report could not have found a difference of any size: ${obstacle}.`
    : `For ${about}, there are too few data for ${CHANCE} of finding a difference of any size.`;
}

/** What size of effect each comparison could have found, so that "no clear difference" can be read. */
export function detectable(
  { primary, measures, stop }: Evidence,
  compared: Contrast[],
  claims: { own: Claim[]; all: Claim[] },
): { sentences: string[]; tables: AnalysisTable[] } {
  const level = stop && hasStopped(stop) ? currentLook(stop).level : undefined;
  const all = [...new Set(claims.all)];
  const exploratory = levelsAmong(all, level);
  const confirmatory = levelsAmong(
    all.filter((claim) => claim.primary),
    level,
  );

  function reachOf(comparison: Comparison): Reach {
    const noise = comparison.obstacle ? undefined : noiseOf(comparison);
    const levels = comparison.primary ? confirmatory : exploratory;
    return { comparison, effect: noise ? detectableEffect(noise, levels, POWER) : null };
  }
  const common = compared
    .filter(({ claim }) => claim)
    .map((contrast) => ({ ...reachOf(contrast.comparison), contrast }));
  const own = claims.own.filter(isComparison).map(reachOf);
  const reaches: Reach[] = [...common, ...own];
  if (reaches.length === 0) {
    const sentences = ['This report compares no conditions, so it could not have found an effect.'];
    return { sentences: all.length === 0 ? sentences : [], tables: [] };
  }

  const lead = primary?.measure ?? measures[0]?.name;
  const leading = groups(
    common
      .filter(({ contrast }) => contrast.measure.name === lead)
      .toSorted((a, b) => Number(b.comparison.primary) - Number(a.comparison.primary)),
    ({ contrast }) => `the effect of ${contrast.axis} on ${contrast.measure.label}`,
  );
  const told = leading.length > 0 ? leading : groups(reaches, ({ comparison }) => comparison.name);

  return {
    sentences: [
      ...told.slice(0, MOST_SENTENCES).map(([about, reaches]) => sentence(about, reaches)),
      ...(reaches.some(({ effect }) => effect !== null)
        ? [
            'Where it found no clear difference, a smaller one may well be real. The table detectable has the size for each paired comparison.',
          ]
        : []),
    ],
    tables: [
      {
        name: 'detectable',
        title: 'The smallest effect that each test could have found',
        caption:
          `A true difference of this size, in the measure’s units, had ${CHANCE} of being stated, after this report’s correction${level ? ' and at the look that ended the sweep' : ''}. ` +
          'It rests on how much the pairs vary, and not on the effect that they show.',
        warnings: [],
        columns: { test: 'text', measure: 'text', axis: 'text', n: 'integer', effect: 'number' },
        main: ['n', 'effect'],
        mainRows: reaches.flatMap(({ comparison }, at) => (comparison.primary ? at : [])),
        rows: reaches.map(({ comparison, contrast, effect }) => ({
          test: comparison.name,
          measure: contrast?.measure.name ?? null,
          axis: contrast?.axis ?? null,
          n: comparison.n,
          effect,
        })),
      },
    ],
  };
}
