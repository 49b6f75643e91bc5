import { InputError } from '../../core/input/errors.js';
import { eachRow } from '../../core/items/each-row.js';
import {
  addedValueSchema,
  type AddedMeasure,
  type AddedValue,
} from '../../core/sweep/added-measure.js';
import { excerpt } from '../../core/values/text.js';
import type { MeasureSheet } from '../../core/views/measures.js';

const EPISODE = 'episode';
const MOST_MEASURES = 100;

function valueIn(cell: unknown, name: string): AddedValue {
  const { data } = addedValueSchema.safeParse(cell);
  if (data !== undefined) return data;

  throw new InputError(
    `${name} is ${excerpt(JSON.stringify(cell), 40)}, in a column that holds more than numbers or booleans; correct the column, or remove it`,
  );
}

/**
 * By measure, the values of the finished episodes. `isFinished` throws for an unknown episode.
 * Throws an InputError with the lines at fault.
 */
export function readSheet(
  { file, rows }: MeasureSheet,
  isFinished: (episode: string) => boolean,
): Map<string, AddedMeasure['values']> {
  const columns = new Set(rows.flatMap(({ values }) => Object.keys(values)));
  const refusal = (message: string): InputError => new InputError({ file, message });

  if (rows.length === 0) throw refusal('there are no rows');
  if (!columns.delete(EPISODE))
    throw refusal(`there is no column "${EPISODE}"; give it the ids that the sweep's tables have`);
  if (columns.size === 0) throw refusal(`add a column for each measure, beside "${EPISODE}"`);
  if (columns.size > MOST_MEASURES) throw refusal(`give at most ${MOST_MEASURES} measures at once`);

  const measures = new Map([...columns].map((name) => [name, new Map<string, AddedValue>()]));
  const lines = new Map<string, number>();

  eachRow(file, rows, ({ line, values }) => {
    const episode = String(values[EPISODE] ?? '').trim();
    const isCounted = isFinished(episode);
    if (lines.has(episode))
      throw new InputError(
        `episode ${episode} is also in row ${lines.get(episode)}; give each one row`,
      );
    lines.set(episode, line);

    for (const [name, measure] of measures) {
      const value = valueIn(Object.hasOwn(values, name) ? values[name] : null, name);
      if (isCounted) measure.set(episode, value);
      // It may yet go on, and the value would then pass for that of the whole episode.
      else if (value !== null)
        throw new InputError(`episode ${episode} is not finished; leave it out`);
    }
  });
  return measures;
}
