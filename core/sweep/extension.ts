import type { Cell, PlacedCell } from '../cells/cell.js';
import { InputError, type Problem } from '../input/errors.js';
import { contentOf } from '../items/duplicates.js';
import { canonical } from '../values/hash.js';
import { isRecord } from '../values/is-record.js';
import { excerpt } from '../values/text.js';
import { asWritten, withDefaults } from './defaults.js';
import type { Definition } from './definition.js';
import { episodeCount, type ResolvedSweep } from './design.js';
import type { SweepFact } from './facts.js';

interface Difference {
  path: string[];
  was: unknown;
  now: unknown;
}

export function differences(was: unknown, now: unknown, path: string[] = []): Difference[] {
  if (canonical(was) === canonical(now)) return [];
  if (!isRecord(was) || !isRecord(now)) return [{ path, was, now }];

  const keys = [...new Set([...Object.keys(was), ...Object.keys(now)])];
  return keys.flatMap((key) => differences(was[key], now[key], [...path, key]));
}

/** Names what sets a stored cell apart from the file's nearest one. */
function missingCell(stored: Cell, cells: PlacedCell[]): Problem {
  const [nearest] = cells
    .map((cell) => ({ cell, changes: differences(stored.params, cell.params) }))
    .sort((a, b) => a.changes.length - b.changes.length);
  const show = (value: unknown): string => excerpt(canonical(value), 60);
  const changes = (nearest?.changes ?? []).map(
    ({ path, was, now }) => `${path.join('.')} ${show(was)} (now ${show(now)})`,
  );

  return {
    path: nearest?.cell.locate(nearest.changes[0]?.path ?? []),
    message: `has a cell with ${changes.join(' and ')} that this file no longer makes`,
  };
}

function firstChange(stored: Definition, cells: Cell[], sweep: ResolvedSweep): Problem | undefined {
  const written = new Set(sweep.cells.map(({ params }) => canonical(params)));
  const cell = cells.find(({ params }) => !written.has(canonical(params)));
  const { code, program = '' } = sweep.study;
  const programOf = (of?: Cell): string => canonical(isRecord(of?.params) && of.params[program]);
  if (code && cell && programOf(cell) !== programOf(sweep.cells[0]))
    return {
      path: [program],
      message: 'began with code that has since changed in more than comments and layout',
    };
  if (cell) return missingCell(cell, sweep.cells);

  const seeds = new Set(sweep.seeds);
  const seed = stored.seeds.find((value) => !seeds.has(value));
  if (seed !== undefined)
    return { path: ['seeds'], message: `has seed ${seed}, which this file lacks` };

  const items = new Map(sweep.items.map((item) => [item.id, canonical(contentOf(item))]));
  const item = [...stored.items.values()].find(
    (old) => items.get(old.id) !== canonical(contentOf(old)),
  );
  if (!item) return undefined;

  const how = items.has(item.id) ? 'changes' : 'lacks or changes';
  return {
    path: ['items'],
    message: `has an item that this data ${how}: ${excerpt(canonical(contentOf(item)))}`,
  };
}

/** The file's names for the cells that lack them, or have others. */
function namingFacts(stored: Cell[], cells: Cell[]): SweepFact[] {
  const byParams = new Map(stored.map((cell) => [canonical(cell.params), cell]));

  return cells.flatMap(({ id, params, names = [] }) => {
    const old = byParams.get(canonical(params));
    const same = canonical(old?.names ?? []) === canonical(names);
    return same ? [] : [{ type: 'cell.named' as const, id: old?.id ?? id, names }];
  });
}

function growthFacts(stored: Definition, sweep: ResolvedSweep): SweepFact[] {
  // Parsed again, so that a parameter added by a later release, with a default, is no change.
  const { study, edition } = sweep;
  const cells = [...stored.cells.values()].map((cell) => {
    const { data } = study.params.safeParse(asWritten(study, cell.params, edition));
    return data === undefined ? cell : { ...cell, params: withDefaults(study, data, edition) };
  });

  const change = firstChange(stored, cells, sweep);
  if (change) {
    const cure = `A sweep can only grow: restore it, or use a new name with "reuse: [${sweep.name}]"`;
    throw new InputError({
      ...change,
      message: `sweep "${sweep.name}" ${change.message}. ${cure}`,
    });
  }

  const known = new Set(cells.map(({ params }) => canonical(params)));
  const knownSeeds = new Set(stored.seeds);
  const seeds = sweep.seeds.filter((seed) => !knownSeeds.has(seed));
  const added: SweepFact[] = [
    ...sweep.cells
      .filter(({ params }) => !known.has(canonical(params)))
      .map(({ id, params }) => ({ type: 'cell.added' as const, id, params })),
    ...sweep.items
      .filter(({ id }) => !stored.items.has(id))
      .map((item) => ({ type: 'item.added' as const, item: { ...item } })),
  ];

  const { note } = sweep;
  const isNoted = !note || stored.notes.some((other) => canonical(other) === canonical(note));
  const named = namingFacts(cells, sweep.cells);
  if (!isNoted) named.push({ type: 'code.noted', ...note });
  if (added.length === 0 && seeds.length === 0) return named;
  return [
    ...added,
    ...named,
    { type: 'sweep.extended', seeds, episodes: episodeCount(sweep), files: sweep.files },
  ];
}

/**
 * The facts that take a stored sweep to a file that only adds episodes. Refuses any other file. A
 * plan of looks keeps to its 5% only if it, and what it looks at, stay as they were fixed.
 */
export function extensionFacts(stored: Definition, sweep: ResolvedSweep): SweepFact[] {
  const { stop, seeds } = stored;
  const refuse = (problem: string): InputError =>
    new InputError({
      path: ['stop'],
      message: `is fixed before the first call, and sweep "${sweep.name}" ${problem}; restore the file, or use a new name with "reuse: [${sweep.name}]"`,
    });

  if (seeds.length > 0 && canonical(stop?.at ?? null) !== canonical(sweep.looks ?? null))
    throw refuse(`began with ${stop ? `looks at ${stop.at.join(', ')}` : 'none'}`);
  const { ratings = null } = sweep;
  const isRated = canonical(ratings) === canonical(stored.ratings ?? null);
  const rated: SweepFact[] = isRated ? [] : [{ type: 'sweep.rated', ratings }];
  if (!stop) return [...growthFacts(stored, sweep), ...rated];
  if (seeds[0] !== sweep.seeds[0]) throw refuse(`began with seed ${seeds[0]}`);

  const facts = growthFacts(stored, { ...sweep, seeds });
  if (facts.some(({ type }) => type === 'sweep.extended'))
    throw refuse('can therefore gain no cells or items');
  return [...facts, ...rated];
}
