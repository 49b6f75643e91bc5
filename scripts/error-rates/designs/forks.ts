import { cross, range } from 'd3-array';
import type { AnyData } from '../../../analysis/units/read-units.js';
import { labelCells } from '../../../core/cells/cell-labels.js';
import { cellOf } from '../../../core/cells/cell.js';
import { branchId } from '../../../core/fork/branches.js';
import type { Parent } from '../../../core/fork/parent.js';
import { forkedCell } from '../../../core/fork/treat.js';
import { ARMS, treatmentOf, type Treatment } from '../../../core/fork/treatment.js';
import type { Random } from '../../../core/values/random.js';
import type { Design } from '../design.js';
import { measuredStudy, measureRows } from '../measured-study.js';

const study = measuredStudy('outcome');
const root = cellOf({});
const ROUNDS = 6;

/** A made-up fork. `outcomesOf` is called for each parent, and gives its own outcome and its branches'. */
function forkData(
  treatments: Treatment[],
  { parents, branches }: { parents: number; branches: number },
  outcomesOf: () => { own: number; of(treatment: Treatment): number },
): AnyData {
  const { axes, cells } = labelCells(treatments.map((treatment) => forkedCell(root, treatment)));

  const episodes = range(1, parents + 1).flatMap((seed) => {
    const { own: outcome, of } = outcomesOf();
    const place = { episode: `${root.id}-${seed}`, cell: root.id, item: null, seed };
    const parent: Parent = { ...place, rounds: ROUNDS, branches: [], outcome };

    return cross(cells, range(1, branches + 1)).map(([cell, number]) => {
      const treatment = treatmentOf(cell);
      const rows = { measures: measureRows({ outcome: treatment ? of(treatment) : null }) };
      const branch = { parent, number };
      const counts = { calls: 0, questions: 0, invalid: 0 };
      return { id: branchId(cell, branch), cell, item: null, seed, branch, ...counts, rows };
    });
  });

  return {
    axes,
    cells,
    async *episodes() {
      yield* episodes;
    },
  };
}

function treatmentAt(round: number, arm: Treatment['arm']): Treatment {
  return { sweep: 'parent', round, resampled: round, arm };
}

const skewed = (random: Random): number => Math.exp(random.normal(0, 0.7));

/** Among several parents, the treatment helps some and harms others even where its mean effect is 0. */
function treating(name: string, parents: number, branches: number): Design {
  const arms = ARMS.map((arm) => treatmentAt(3, arm));

  return {
    name,
    study,
    effect: '1.5, beside skewed noise with an SD of 1',
    data: (random, real) =>
      forkData(arms, { parents, branches }, () => {
        const past = random.normal(0, 3);
        const effect = (real ? 1.5 : 0) + (parents > 1 ? random.normal(0, 1) : 0);
        return {
          own: past,
          of: ({ arm }) => past + skewed(random) + (arm === 'treated' ? effect : 0),
        };
      }),
    finds: ({ name }) => name.includes('arm=treated'),
  };
}

const resamplings = range(1, ROUNDS + 1).map((round) => treatmentAt(round, null));

/** Nothing is settled before the last round, unless round 3 is. */
const everyRound: Design = {
  name: 'fork-every-round',
  study,
  effect: 'round 3 adds 2, beside skewed noise with an SD of 1',
  data: (random, real) =>
    forkData(resamplings, { parents: 10, branches: 2 }, () => ({
      own: skewed(random) + (real ? 2 : 0),
      of: ({ round }) => skewed(random) + (real && round > 3 ? 2 : 0),
    })),
  finds: ({ name }) => name.includes('round 3'),
};

export const designs = [
  treating('fork-one-parent', 1, 10),
  treating('fork-many-parents', 10, 4),
  everyRound,
];
