import { InputError, type Problem } from '../../core/input/errors.js';
import type { CheckedDesign } from '../../core/study/rules.js';
import { FIRST_EDITION } from '../../core/sweep/defaults.js';
import { inert } from './defaults.js';
import type { Params } from './params.js';
import { shownActions, type RulebookOf } from './rulebook.js';

/** Refuses seeds such as 10, 20 and 30, under which the options would not take turns. */
export function checkRotation(
  { cells, seeds, edition }: CheckedDesign<Params, null>,
  rulebookOf: RulebookOf,
): Problem[] {
  const rotating = cells.filter(
    ({ params }) => params.rotate_options && !inert(params, rulebookOf).includes('rotate_options'),
  );

  for (const { params } of new Map(
    rotating.map((cell) => [rulebookOf(cell.params).actions.join(), cell]),
  ).values()) {
    const rulebook = rulebookOf(params);
    const firsts = seeds.map((seed) => shownActions(rulebook, { params, seed })[0]);
    const turns = rulebook.actions.map(
      (action) => firsts.filter((first) => first === action).length,
    );
    if (Math.max(...turns) - Math.min(...turns) <= 1) continue;

    const favoured = rulebook.actions[turns.indexOf(Math.max(...turns))];
    const problem = {
      path: ['seeds'],
      message: `options take turns by seed, and ${Math.max(...turns)} of these ${seeds.length} name "${favoured}" first; use consecutive seeds, or rotate_options: false`,
    };
    if (edition > FIRST_EDITION) throw new InputError(problem);
    return [problem];
  }
  return [];
}
