import { flatGroup, sum } from 'd3-array';
import type { Part } from '../combine.js';
import { nameOf, pick } from '../groups.js';
import { FAULTS, healthWarnings, shareOf } from '../health.js';
import { tableSection } from '../table.js';
import { fewOf } from '../wording.js';
import { besideAxes, type Evidence } from './evidence.js';

/** What went wrong with the replies, by cell, model and purpose. */
export function health(evidence: Evidence): Part {
  const results = evidence.cells.flatMap((cell) => {
    const uses = evidence.unitsIn(cell).flatMap((unit) => unit.uses);
    const within =
      evidence.axes.length > 0 ? ` at ${nameOf(pick(cell.labels, evidence.axes))}` : '';

    return flatGroup(
      uses,
      (use) => use.model,
      (use) => use.purpose,
    ).map(([model, purpose, tallies]) => {
      const warnings = healthWarnings(`${model} (${purpose})${within}`, tallies);
      return { labels: cell.labels, model, purpose, tallies, warnings };
    });
  });

  const warnings = flatGroup(
    results,
    ({ model }) => model,
    ({ purpose }) => purpose,
  ).flatMap(([model, purpose, own]) => {
    const tallies = own.flatMap((it) => it.tallies);
    const overall = healthWarnings(`${model} (${purpose})`, tallies);
    const single = own.flatMap((it) => it.warnings);
    return single.length > 2 && overall.length > 0 ? overall : single;
  });

  const table = tableSection(results, {
    name: 'health',
    title: 'What went wrong with the replies',
    caption:
      'Shares of the questions put: asked again after an unreadable reply, cut at the token cap, refused by the server or in prose, ' +
      'and left without a readable reply. One question can count under several. Rule-based agents are asked nothing.',
    warnings: fewOf(results.flatMap((it) => it.warnings)),
    headers: { model: 'Model asked' },
    fields: besideAxes(evidence, results, 0, {
      model: ['text', ({ model }) => model],
      purpose: ['text', ({ purpose }) => purpose],
      questions: ['integer', ({ tallies }) => sum(tallies, ({ questions }) => questions)],
      ...Object.fromEntries(FAULTS.map((fault) => [fault, (it) => shareOf(fault, it.tallies)])),
    }),
  });
  return [table, { warnings: fewOf(warnings, 3) }];
}
