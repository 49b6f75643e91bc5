import { SHARE } from '../core/study/range.js';
import type { Unit } from '../core/study/unit.js';
import { ADDED_MEASURES, asNumber, type AddedMeasure } from '../core/sweep/added-measure.js';
import type { NamedMeasure } from './measures.js';

/** Gives each unit the measures that were added after the run. They have no say in which episodes are copies. */
export function giveAdded(units: Unit[], added: AddedMeasure[] = []): NamedMeasure[] {
  return added.map(({ name, values }) => {
    for (const { id, measures } of units) measures.set(name, asNumber(values.get(id)));

    const isYesOrNo = [...values.values()].every((value) => typeof value !== 'number');
    return {
      name,
      label: `${name} (added after the run, exploratory)`,
      table: ADDED_MEASURES,
      column: 'value',
      where: { measure: name },
      range: isYesOrNo ? SHARE : undefined,
    };
  });
}
