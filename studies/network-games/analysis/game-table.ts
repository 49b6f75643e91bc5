import type { Part } from '../../../analysis/combine.js';
import { adjustedP, faultFields } from '../../../analysis/fields.js';
import { healthWarnings } from '../../../analysis/health.js';
import { tableSection, type Layout } from '../../../analysis/table.js';
import { caveatsOf } from '../../../analysis/verdicts.js';
import { fewOf, warningsOn } from '../../../analysis/wording.js';
import type { Claim } from '../../../core/study/claim.js';
import type { Tally } from '../../../core/study/unit.js';
import { counted } from '../../../core/values/text.js';
import type { Sample } from './samples.js';
import { shareSeeds, type Series } from './series.js';

/** The samples that a row or a panel rests on, and what is claimed of them. */
export type Entry = Series & { claim?: Claim };

const HEADERS = { interval: '95% CI', invalid_share: 'Invalid', kruskal_p: 'Kruskal p' };

function talliesOf(samples: Sample[]): Tally[] {
  return samples.flatMap(({ observations }) => observations.map(({ unit }) => unit.health));
}

/** Missing cells, uneven seeds, copies, and replies that went wrong. */
export function warningsOf(entries: Entry[]): string[] {
  const warnings = entries.flatMap(({ name, samples, claim }) => {
    const empty = samples.filter(({ n }) => n === 0).length;
    const gaps = warningsOn(
      name,
      empty > 0 && `no episode has finished in ${empty} of ${counted(samples.length, 'cell')}.`,
      !shareSeeds(samples) &&
        'the cells have not finished the same seeds, so their means are not paired.',
      samples.some(({ distinct }) => distinct.length === 1) &&
        'a cell with one distinct episode has no standard error.',
      claim?.obstacle && `${claim.obstacle}.`,
    );
    const faults = healthWarnings(name, talliesOf(samples));
    return [...caveatsOf(claim ? [claim] : []), ...faults, ...gaps];
  });
  return fewOf(warnings);
}

/** Each row ends with its adjusted p and its replies' health. Without rows, there is no table. */
export function gameTable<T extends Entry>(entries: T[], layout: Layout<NoInfer<T>>): Part {
  const [first] = entries;
  if (!first) return {};

  return tableSection(entries, {
    ...layout,
    headers: { ...HEADERS, ...layout.headers },
    warnings: warningsOf(entries),
    fields: {
      ...first.columns,
      ...layout.fields,
      ...(first.claim && { p_adjusted: adjustedP }),
      ...faultFields(({ samples }: T) => talliesOf(samples)),
    },
  });
}
