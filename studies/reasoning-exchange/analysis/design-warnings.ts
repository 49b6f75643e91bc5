import { greatest, mean, rollups } from 'd3-array';
import { percent } from '../../../analysis/wording.js';
import { splitModelName, type Model } from '../../../core/calls/model.js';
import { dependsOnOrder, letterAt } from '../lettering.js';
import type { Question } from '../questions/question.js';
import type { Pairing } from './change.js';
import type { Reader, Readers } from './readers.js';

const FEWEST_FOR_SKEW = 20;
/** How far the commonest key's share may pass chance. */
const WIDEST_SKEW = 0.15;

/** What the sweep's design leaves open, whatever the models answered. */
export function designWarnings({ all, items }: Readers, controls: Pairing[]): string[] {
  if (all.length === 0) return ['No episode has finished yet.'];
  const warnings: string[] = [];

  const inOrder = items.filter(dependsOnOrder).length;
  if (inOrder > 0 && all.some(({ params }) => params.shuffle)) {
    warnings.push(
      `${inOrder} of ${items.length} questions were not shuffled, because their text refers to other options (such as "all of the above"). The column shuffled of the table answers marks them.`,
    );
  }
  if (all.some(({ params }) => !params.shuffle)) warnings.push(...skewWarnings(items));

  if (all.every(({ gated }) => gated)) {
    warnings.push(
      'Every cell ran behind a live gate, so the worth of review, the signals and the other gates cannot be scored. Add a cell with gate: always.',
    );
  }

  const controlled = new Set(controls.filter((c) => c.control === 'self').map((c) => c.reader));
  if (
    all.some((reader) => reader.main && !reader.gated && reader.source && !controlled.has(reader))
  ) {
    warnings.push(
      'Some models have no cell with exchange: self, so their gains include what a second look alone would fix.',
    );
  }
  return [...warnings, ...new Set(all.flatMap(judgeWarnings))];
}

/** One model under two endpoints or settings is still one model. */
function judgeWarnings({ params: { judge, models } }: Reader): string[] {
  const bare = ({ name }: Model): string => splitModelName(name).model.replace(/:latest$/, '');
  if (!judge || !models.map(bare).includes(bare(judge))) return [];

  return [
    `The judge, ${judge.name}, is one of the models compared. It may favour its own reasoning and share its mistakes, so its rows are no independent check.`,
  ];
}

function skewWarnings(items: Question[]): string[] {
  const shares = rollups(
    items,
    (same) => same.length / items.length,
    ({ answer }) => answer,
  );
  const [key = 0, share = 0] = greatest(shares, ([, part]) => part) ?? [];
  const chance = mean(items, ({ options }) => 1 / options.length) ?? 0;
  if (items.length < FEWEST_FOR_SKEW || share - chance <= WIDEST_SKEW) return [];

  return [
    `${letterAt(key)} is right for ${percent(share)} of the questions, so with shuffle off a liking for that letter passes for accuracy.`,
  ];
}
