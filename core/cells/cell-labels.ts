import { forkLabels } from '../fork/treatment.js';
import { canonical } from '../values/hash.js';
import { isRecord } from '../values/is-record.js';
import type { AnalysedCell, Cell } from './cell.js';
import { labelsFor } from './value-labels.js';

export function distinct(values: unknown[]): unknown[] {
  return [...new Map(values.map((value) => [canonical(value), value])).values()];
}

export function paramOf(cell: Cell, name: string): unknown {
  return isRecord(cell.params) ? (cell.params[name] ?? null) : null;
}

/** Every parameter with its distinct values, in the order that the cells have them. */
export function paramValues(cells: Cell[]): Record<string, unknown[]> {
  const names = new Set(
    cells.flatMap(({ params }) => (isRecord(params) ? Object.keys(params) : [])),
  );

  return Object.fromEntries(
    [...names].map((name) => [name, distinct(cells.map((cell) => paramOf(cell, name)))]),
  );
}

/** What the grid calls each value of a parameter that it names, whole or by a dotted key. */
function namesOf(cells: Cell[], param: string): Map<string, string> {
  const named = cells.flatMap((cell): [string, string][] => {
    const own = (cell.names ?? []).filter(({ key }) => key.split('.')[0] === param);
    const name = own.map((entry) => entry.name).join(', ');
    return own.length > 0 ? [[canonical(paramOf(cell, param)), name]] : [];
  });
  return new Map(named);
}

/** Cells with each parameter as one value for tables and legends, and the parameters that vary. */
export function labelCells<Params>(cells: Cell<Params>[]): {
  axes: string[];
  cells: AnalysedCell<Params>[];
} {
  const params = Object.entries(paramValues(cells));
  const labels = params.map(([name, values]) => ({
    name,
    of: labelsFor(values, namesOf(cells, name)),
  }));

  // A fork's labels come first, and a parameter that bears the name of one gives way.
  const forks = cells.map(({ fork }) => forkLabels(fork));
  const forkNames = [...new Set(forks.flatMap(Object.keys))];
  const keyOf = (name: string): string => (forkNames.includes(name) ? `param_${name}` : name);

  return {
    axes: [
      ...forkNames.filter((name, at) => at === 0 || new Set(forks.map((it) => it[name])).size > 1),
      ...params.filter(([, values]) => values.length > 1).map(([name]) => keyOf(name)),
    ],
    cells: cells.map((cell, at) => ({
      ...cell,
      labels: Object.fromEntries([
        ...Object.entries(forks[at] ?? {}),
        ...labels.map(({ name, of }) => [
          keyOf(name),
          of.get(canonical(paramOf(cell, name))) ?? null,
        ]),
      ]),
    })),
  };
}

/** For each parameter with named values, the name of each of its `paramValues`, or null. */
export function namesIn(cells: Cell[]): Record<string, (string | null)[]> {
  const entries = Object.entries(paramValues(cells)).flatMap(([param, values]) => {
    const names = namesOf(cells, param);
    return names.size > 0
      ? [[param, values.map((value) => names.get(canonical(value)) ?? null)]]
      : [];
  });
  return Object.fromEntries(entries);
}
