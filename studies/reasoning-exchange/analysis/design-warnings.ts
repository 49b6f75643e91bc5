import { mean, mode } from 'd3-array';
import { percent, present } from '../../../analysis/wording.js';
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

  const inOrder = items.filter(dependsOnOrder).length;
  const shuffled = all.map(({ params }) => params.shuffle);
  const controlled = new Set(controls.filter((c) => c.control === 'self').map((c) => c.reader));

  return present(
    inOrder > 0 &&
      shuffled.includes(true) &&
      `${inOrder} of ${items.length} questions were not shuffled, because their text refers to other options (such as "all of the above"). The column shuffled of the table answers marks them.`,
    shuffled.includes(false) && skewIn(items),
    all.every(({ gated }) => gated) &&
      'Every cell ran behind a live gate, so the worth of review, the signals and the other gates cannot be scored. Add a cell with gate: always.',
    all.some((it) => it.main && !it.gated && it.source && !controlled.has(it)) &&
      'Some models have no cell with exchange: self, so their gains include what a second look alone would fix.',
    ...new Set(all.map(selfJudging)),
  );
}

/** One model under two endpoints or settings is still one model. */
function selfJudging({ params: { judge, models } }: Reader): string | undefined {
  const bare = ({ name }: Model): string => splitModelName(name).model.replace(/:latest$/, '');
  if (!judge || !models.map(bare).includes(bare(judge))) return undefined;

  return `The judge, ${judge.name}, is one of the models compared. It may favour its own reasoning and share its mistakes, so its rows are no independent check.`;
}

function skewIn(items: Question[]): string | undefined {
  const key = mode(items, ({ answer }) => answer);
  const share = items.filter(({ answer }) => answer === key).length / items.length;
  const chance = mean(items, ({ options }) => 1 / options.length) ?? 0;
  if (items.length < FEWEST_FOR_SKEW || share - chance <= WIDEST_SKEW) return undefined;

  return `${letterAt(key)} is right for ${percent(share)} of the questions, so with shuffle off a liking for that letter passes for accuracy.`;
}
