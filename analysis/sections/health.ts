import { flatGroup, sum } from 'd3-array';
import type { Analysis } from '../../core/views/analysis.js';
import { groupCells, nameOf, pick } from '../groups.js';
import { HEALTH_COLUMNS, healthWarnings, sharesOf } from '../health.js';
import { besideAxes, fewOf, type Evidence } from './evidence.js';

/** What went wrong with the replies, by cell, model and purpose. */
export function health(evidence: Evidence): Partial<Analysis> {
  const entries = evidence.cells.flatMap((cell) => {
    const uses = evidence.unitsIn(cell).flatMap((unit) => unit.uses);
    const within =
      evidence.axes.length > 0 ? ` at ${nameOf(pick(cell.labels, evidence.axes))}` : '';

    return flatGroup(
      uses,
      (use) => use.model,
      (use) => use.purpose,
    ).map(([model, purpose, tallies]) => ({
      labels: cell.labels,
      row: {
        model,
        purpose,
        questions: sum(tallies, ({ questions }) => questions),
        ...sharesOf(tallies),
      },
      tallies,
      warnings: healthWarnings(`${model} (${purpose})${within}`, tallies),
    }));
  });

  const byUse = flatGroup(
    entries,
    ({ row }) => row.model,
    ({ row }) => row.purpose,
  );
  return {
    warnings: fewOf(
      byUse.flatMap(([model, purpose, own]) => {
        const overall = healthWarnings(
          `${model} (${purpose})`,
          own.flatMap(({ tallies }) => tallies),
        );
        const single = own.flatMap(({ warnings }) => warnings);
        return single.length > 2 && overall.length > 0 ? overall : single;
      }),
      3,
    ),
    tables: [
      {
        name: 'health',
        title: 'What went wrong with the replies',
        caption:
          'Shares of the questions put: asked again after an unreadable reply, cut at the token cap, refused by the server or in prose, ' +
          'and left without a readable reply. One question can count under several. Rule-based agents are asked nothing.',
        warnings: fewOf(entries.flatMap(({ warnings }) => warnings)),
        headers: { model: 'Model asked' },
        ...besideAxes(
          { model: 'text', purpose: 'text', questions: 'integer', ...HEALTH_COLUMNS },
          groupCells(evidence).columns,
          entries,
        ),
      },
    ],
  };
}
