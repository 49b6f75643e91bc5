import { range } from 'd3-array';
import { analyseStudy } from '../../analysis/analyse-study.js';
import { madeUp } from '../../scripts/error-rates/made-up.js';
import { measuredStudy, measureRows } from '../../scripts/error-rates/measured-study.js';

/** The common analysis of episodes whose measure `y`, and `calls` if any, come from `episode`. `y` is its range. */
export async function analysed({
  cells,
  seeds = 12,
  items,
  episode,
  study: changes,
  y,
  ...settings
}) {
  const study = { ...measuredStudy(y ? ['y', y] : 'y'), ...changes };
  const data = madeUp(study, {
    cells,
    seeds: range(1, seeds + 1),
    items,
    rows(played) {
      const given = episode({ ...played, ...played.params });
      if (!given) return null;

      const { calls = [], tables, ...measures } = given;
      return { measures: measureRows(measures), calls, ...tables };
    },
  });
  const analysis = await analyseStudy(study, data, settings);
  const table = (name) => analysis.tables.find((it) => it.name === name);
  const stated = analysis.verdicts.filter(({ holds }) => holds);
  return { ...analysis, table, rows: (name) => table(name).rows, stated };
}

/** A row of `calls`. */
export function call(changes) {
  const asked = { round: 1, purpose: 'say', agent: 0, attempt: 1, model: 'test/a' };
  return { ...asked, reply: 'Yes.', valid: true, finish: 'stop', ...changes };
}
