import type { Unit } from '../core/study/unit.js';
import { ADDED_MEASURES, type AddedMeasure } from '../core/sweep/added-measure.js';
import type { NamedMeasure } from './measures.js';

/** Gives each unit the measures that were added after the run. They have no say in which episodes are copies. */
export function giveAdded(units: Unit[], added: AddedMeasure[] = []): NamedMeasure[] {
  return added.map(({ name, values }) => {
    for (const { id, measures } of units) measures.set(name, values.get(id) ?? null);

    const label = `${name} (added after the run, exploratory)`;
    return { name, label, table: ADDED_MEASURES, column: 'value', where: { measure: name } };
  });
}
