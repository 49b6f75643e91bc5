import { count, groups, sum } from 'd3-array';
import { measuresIn } from '../../analysis/measures.js';
import { InputError } from '../../core/input/errors.js';
import type { Study } from '../../core/study/study.js';
import { asNumber, standing, type AddedMeasure } from '../../core/sweep/added-measure.js';
import type { Definition } from '../../core/sweep/definition.js';
import { counted } from '../../core/values/text.js';
import type { TablePage } from '../../core/views/cells.js';

interface Analysed {
  name: string;
  definition: Definition;
  finished: { episode: string }[];
  scores: { name: string }[];
}

/** The added measures of one sweep, or of several that are reported together, as an analysis takes them. */
export function joinAdded(
  study: Study,
  sweeps: Analysed[],
): { added: AddedMeasure[]; warnings: string[] } {
  const idOf = (sweep: string, episode: string): string =>
    sweeps.length > 1 ? `${sweep}/${episode}` : episode;
  const episodes = sweeps.flatMap(({ name, finished }) =>
    finished.map((it) => idOf(name, it.episode)),
  );
  const others = sweeps.flatMap(({ definition, scores }) => [
    ...measuresIn(study, definition.cells.values()),
    ...scores,
  ]);
  const all = sweeps.flatMap(({ name: sweep, definition }) =>
    standing(definition.added).map((measure) => ({ ...measure, sweep })),
  );

  const added: AddedMeasure[] = [];
  const warnings: string[] = [];
  for (const [name, same] of groups(all, (measure) => measure.name)) {
    if (others.some((other) => other.name === name)) {
      warnings.push(
        `The added measure ${name} is left out, since a measure or a score has that name too. Add it under another.`,
      );
      continue;
    }

    const values = new Map(
      same.flatMap((it) =>
        [...it.values].map(([episode, value]) => [idOf(it.sweep, episode), value] as const),
      ),
    );
    const replaced = sum(same, (it) => it.replaced);
    added.push({ name, values, replaced });

    const covered = count(episodes, (id) => asNumber(values.get(id)));
    if (covered < episodes.length)
      warnings.push(
        `The added measure ${name} has a value for ${covered.toLocaleString('en-US')} of ${counted(episodes.length, 'finished episode')}.`,
      );
    if (replaced > 0)
      warnings.push(
        `The added measure ${name} was replaced ${counted(replaced, 'time')}. If its earlier results led to that, its p-values are too small.`,
      );
  }
  return { added, warnings };
}

/** The next rows of the table `added_measures`, by measure and episode. */
export function addedPage(
  { added }: Definition,
  { after = '0', limit }: { after?: string | undefined; limit: number },
): TablePage {
  if (!/^\d+$/.test(after))
    throw new InputError('"after" must be the "next" of an earlier page of this table');

  const rows = standing(added).flatMap(({ name: measure, values }) =>
    [...values].map(([episode, value]) => ({ episode, measure, value: asNumber(value) })),
  );
  const end = Number(after) + limit;
  return {
    columns: { measure: 'text', value: 'number' },
    rows: rows.slice(Number(after), end),
    next: end < rows.length ? `${end}` : null,
  };
}
