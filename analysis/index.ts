// What the package gives the authors of studies. docs/extending.md describes it.

export { combine } from './combine.js';
export { recordsOf } from '../core/items/records.js';
export { healthOf } from './health.js';

export { auroc } from '../stats/auroc.js';
export { blockedKruskal, blockedSpearman } from '../stats/blocked-permutation.js';
export { bootstrapMean } from '../stats/bootstrap.js';
export { spearman } from '../stats/correlation.js';
export { kruskalWallis } from '../stats/kruskal-wallis.js';
export { cliffsDelta, mannWhitney } from '../stats/mann-whitney.js';
export { mcnemar } from '../stats/paired-outcomes.js';
export { pairedTest } from '../stats/paired-test.js';
export { summarise } from '../stats/summarise.js';

export { linesWithBands, pointsWithIntervals } from './charts/estimates.js';
export { endsOf } from './charts/figure.js';
export {
  compare,
  COMPARISON_COLUMNS,
  comparisonRow,
  contrast,
  figuresOf,
  testAcross,
} from './compare.js';
export { levelOf } from './level.js';
export { groupCells } from './groups.js';
export { fill, templateParam } from '../core/study/template.js';
export { caveatsOf, stated, VERDICT_COLUMNS, verdictRow } from './verdicts.js';

export type { Claim, Section, Verdict } from '../core/study/claim.js';
export type { DataFile } from '../core/items/data-file.js';
export type { Unit } from '../core/study/unit.js';
export type { Arm, Observation } from './arms.js';
export type { Comparison } from './compare.js';
