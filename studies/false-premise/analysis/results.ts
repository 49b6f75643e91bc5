import { pointFigure, SHARE_AXIS, withInterval } from '../../../analysis/charts/figure.js';
import type { Part } from '../../../analysis/combine.js';
import { figuresOf, rose, type Comparison } from '../../../analysis/compare.js';
import { estimate, type Mean } from '../../../analysis/fields.js';
import { healthWarnings, shareOf } from '../../../analysis/health.js';
import { tableSection, type Layout } from '../../../analysis/table.js';
import { caveatsOf, type Wording } from '../../../analysis/verdicts.js';
import { percent, points } from '../../../analysis/wording.js';
import { intervenes, type Corpus, type Sample } from './samples.js';

/** A row of a table: about one sample, and resting on any `others` too. */
export interface Entry extends Sample {
  others?: Sample[];
  claim?: Comparison;
}

const restsOn = (entry: Entry): Sample[] => [entry, ...(entry.others ?? [])];

export const DIFFERENCE = estimate<Entry>('difference', ({ claim }) => claim);

export function invalidShare(entry: Entry): number | null {
  const healths = restsOn(entry).flatMap((it) => it.observations.map(({ unit }) => unit.health));
  return shareOf('invalid', healths);
}

/** It says whose labels it rests on, and warns of faulty replies and of its claims' caveats. */
export function table<T extends Entry>(
  corpus: Corpus,
  entries: T[],
  layout: Layout<NoInfer<T>>,
): Part {
  const used = new Set(entries.flatMap(restsOn).map(({ id }) => id));
  const faults = corpus.samples.flatMap(({ name, id, observations }) => {
    const healths = observations.map(({ health }) => health);
    return used.has(id) ? healthWarnings(name, healths) : [];
  });
  const caveats = caveatsOf(entries.flatMap(({ claim }) => claim ?? []));

  return tableSection(entries, {
    ...layout,
    caption: `${layout.caption} ${corpus.source.credit}`,
    warnings: [...(layout.warnings ?? []), ...caveats, ...faults],
    fields: { ...corpus.columns, ...layout.fields },
  });
}

/** `NAME: SUBJECT was higher than AGAINST: 61.6% against 43.9% (…)`, where there are pairs. */
export function worded(
  { name, claim }: Entry,
  subject: string,
  against: string,
  remark?: string,
): Wording | undefined {
  if (!claim?.n) return undefined;

  const levels = claim.means.length === 2 ? `: ${claim.means.map(percent).join(' against ')}` : '';
  return {
    found: `${name}: ${subject} was ${rose(claim) ? 'higher' : 'lower'} than ${against}${levels}`,
    notFound: `${name}: ${subject} was not clearly higher or lower than ${against}${levels}`,
    figures: figuresOf(claim, points),
    remark,
  };
}

/** Colours go by order, so the samples that are in every figure come first and keep theirs. */
export function inFigureOrder<T extends Sample>(samples: T[]): T[] {
  return samples.toSorted((a, b) => Number(intervenes(b)) - Number(intervenes(a)));
}

/** Shares with their intervals, all panels on the scale from none to all. */
export function sharesFigure(
  { source }: Corpus,
  shares: (Sample & { category: string; share: Mean })[],
  about: Record<'name' | 'title' | 'caption' | 'category' | 'value', string>,
): Part {
  const rows = inFigureOrder(shares).map(({ place, category, share }) => ({
    ...place,
    category,
    ...withInterval(share),
  }));
  const caption = `${about.caption} ${source.credit}`;
  return pointFigure(rows, { ...about, caption, series: 'Condition', ...SHARE_AXIS });
}
