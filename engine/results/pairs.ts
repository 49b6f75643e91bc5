import { group, mean, sort } from 'd3-array';
import { briefEpisodes, type BriefEpisode } from '../../adapters/postgres/episode-lists.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { cellsIn, pairOf } from '../../analysis/contrast-pairs.js';
import { pick } from '../../analysis/groups.js';
import { splitAxes } from '../../core/cells/split-axes.js';
import { branchOf } from '../../core/fork/branches.js';
import { NotFoundError } from '../../core/input/errors.js';
import type { Contrast } from '../../core/views/analysis.js';
import type { PairList } from '../../core/views/episode-list.js';
import type { Context } from '../context.js';
import { labelledCells } from './cells.js';
import { keptWhileUnchanged } from './kept-while-unchanged.js';
import { measureNamed, readableMeasures } from './readable-measures.js';
import { inUsualOrder } from './usual-order.js';

const allPairs = keptWhileUnchanged(
  async (context, sweep, contrast: Contrast): Promise<PairList> => {
    const measure = measureNamed(await readableMeasures(context, sweep), contrast.measure);
    const labelled = splitAxes(await labelledCells(context, sweep));
    const cells = cellsIn(labelled, measure.cells, contrast);
    if (cells.length === 0) throw new NotFoundError(`sweep "${sweep.name}" has no such contrast`);

    const definition = await context.definitionOf(sweep);
    const ids = cells.flat().map(({ id }) => id);
    const episodes = await briefEpisodes(context.db, sweep.id, { cells: ids });
    const byCell = group(inUsualOrder(episodes, definition), ({ cell }) => cell);
    const values = await measure.read();
    const pooled = labelled.axes.filter(
      (it) => it !== contrast.axis && !Object.hasOwn(contrast.held, it),
    );

    function keyOf({ episode, item, seed }: BriefEpisode): string {
      const branch = branchOf(definition, episode);
      return branch ? `${branch.parent.episode} ${branch.number}` : `${seed} ${item}`;
    }

    function sideOf({ episode }: BriefEpisode): { episode: string; value: number } | undefined {
      const value = values.get(episode) ?? null;
      return value === null ? undefined : { episode, value };
    }

    const strata = cells.map(([cell, controlCell]) => {
      const controls = new Map(byCell.get(controlCell.id)?.map((it) => [keyOf(it), sideOf(it)]));
      const labels = pick(cell.labels, pooled);

      return (byCell.get(cell.id) ?? []).map((episode) => {
        const [treated, control] = [sideOf(episode), controls.get(keyOf(episode))];
        if (!treated || !control) return undefined;

        const { item, seed } = episode;
        return { labels, item, seed, ...pairOf(treated, control) };
      });
    });
    const pairs = strata.flat().filter((pair) => pair !== undefined);

    return {
      contrast,
      label: measure.label,
      total: pairs.length,
      dropped: strata.flat().length - pairs.length,
      // Each setting of the other axes has the same weight, however many of its pairs are whole.
      difference: mean(strata, (own) => mean(own, (pair) => pair?.difference)) ?? null,
      pairs: sort(pairs, (pair) => -Math.abs(pair.difference)),
    };
  },
);

/** A page of a contrast's pairs, the most different first. */
export async function pairList(
  context: Context,
  sweep: SweepRow,
  { contrast, offset, limit }: { contrast: Contrast; offset: number; limit: number },
): Promise<PairList> {
  const { pairs, ...whole } = await allPairs(context, sweep, contrast);
  return { ...whole, pairs: pairs.slice(offset, offset + limit) };
}
