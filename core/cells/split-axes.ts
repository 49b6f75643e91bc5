import { group } from 'd3-array';
import { isServersOnly } from '../calls/model.js';
import { asShown } from '../sweep/defaults.js';
import { canonical } from '../values/hash.js';
import { isRecord } from '../values/is-record.js';
import type { Value } from '../values/table.js';
import { distinct, paramOf } from './cell-labels.js';
import type { AnalysedCell } from './cell.js';
import { labelsFor } from './value-labels.js';

interface Labelled<Params> {
  axes: string[];
  cells: AnalysedCell<Params>[];
}

/** One field inside a parameter, by its dotted key, with its value in each cell. */
interface Field {
  key: string;
  values: unknown[];
}

function varyingFields({ key, values }: Field): Field[] {
  if (distinct(values).length < 2) return [];
  if (!values.every(isRecord)) return [{ key, values }];

  const names = [...new Set(values.flatMap(Object.keys))];
  return names
    .filter((name) => !isServersOnly(name, values))
    .flatMap((name) =>
      varyingFields({ key: `${key}.${name}`, values: values.map((value) => value[name] ?? null) }),
    );
}

/** The same for two fields that always change together. */
function patternOf({ values }: Field): string {
  const places = new Map(distinct(values).map((value, at) => [canonical(value), at]));
  return values.map((value) => places.get(canonical(value))).join();
}

/** The fields that make up an axis, if the cells hold every combination of them. Otherwise none. */
function crossedFields(axis: string, cells: AnalysedCell[]): Field[] {
  const stored = cells.map((cell) => paramOf(cell, axis));
  const values = stored.map(asShown(stored));
  const combinations = distinct(values).length;
  const names = cells.map((cell) => cell.names?.find(({ key }) => key === axis)?.name ?? null);
  if (distinct(names).length === combinations) return [];

  const together = [...group(varyingFields({ key: axis, values }), patternOf).values()];
  const fields = together.flatMap((alike) => {
    // A model goes by its name, along with the settings that come with that name.
    const name = alike.find(({ key }) => key === `${axis}.name`);
    if (name) return [{ ...name, key: axis }];
    return alike.length === 1 ? alike : [];
  });

  const product = fields.reduce((size, field) => size * distinct(field.values).length, 1);
  return fields.length > 1 && fields.length === together.length && product === combinations
    ? fields
    : [];
}

function labelsOf({ key, values }: Field, cells: AnalysedCell[]): Value[] {
  const names = cells.flatMap((cell, at): [string, string][] =>
    (cell.names ?? [])
      .filter((named) => named.key === key)
      .map(({ name }) => [canonical(values[at]), name]),
  );
  const labels = labelsFor(distinct(values), new Map(names));
  return values.map((value) => labels.get(canonical(value)) ?? null);
}

/**
 * A grid of `model` × `model.temperature` varies one parameter, but asks two questions. This gives
 * each crossed field of a parameter an axis and a label of its own.
 */
export function splitAxes<Params>({ axes, cells }: Labelled<Params>): Labelled<Params> {
  const split = new Map(axes.map((axis) => [axis, crossedFields(axis, cells)]));
  const columns = [...split.values()].flat().map((field) => ({
    key: field.key,
    labels: labelsOf(field, cells),
  }));

  return {
    axes: [...split].flatMap(([axis, fields]) =>
      fields.length > 0 ? fields.map(({ key }) => key) : axis,
    ),
    cells: cells.map((cell, at) => ({
      ...cell,
      labels: {
        ...Object.fromEntries(
          Object.entries(cell.labels).filter(([name]) => !split.get(name)?.length),
        ),
        ...Object.fromEntries(columns.map(({ key, labels }) => [key, labels[at] ?? null])),
      },
    })),
  };
}
