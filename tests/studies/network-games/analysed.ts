import { range } from 'd3-array';
import { analyseStudy } from '../../../analysis/analyse-study.js';
import { madeUp } from '../../../scripts/error-rates/made-up.js';
import { study } from './play.js';

/** The whole report, with its tables by name, its text, and the names of the claims that hold. */
export async function reportOn(data, options = {}) {
  const { tables, findings, warnings, figures, verdicts } = await analyseStudy(study, data, {
    options,
  });
  return {
    ...Object.fromEntries(tables.map((table) => [table.name, table])),
    figures,
    findings: findings.join('\n'),
    warnings: warnings.join('\n'),
    stated: verdicts.filter(({ holds }) => holds).map(({ claim }) => claim.name),
  };
}

/** Analyses made-up results: `welfare[seed][cell]`, where null is an unfinished episode. */
export function analysed(
  cells,
  welfare,
  { calls = () => [], gap = () => 0, rounds = [], options } = {},
) {
  const places = new Map();

  const data = madeUp(study, {
    cells,
    seeds: range(welfare.length),
    rows({ params, seed }) {
      if (!places.has(params)) places.set(params, places.size);
      const cell = places.get(params);
      const discounted_welfare = welfare[seed][cell];
      if (discounted_welfare === null) return null;

      const networks = [{ spectral_gap: gap(seed, cell) }];
      const welfare_rounds = rounds.map((it, at) => ({ round: at + 1, welfare: it }));
      return {
        welfare: [{ discounted_welfare }],
        welfare_rounds,
        networks,
        calls: calls(seed, cell),
      };
    },
  });
  return reportOn(data, options);
}
