import { cellOf, type PlacedCell } from '../cells/cell.js';
import { InputError } from '../input/errors.js';
import type { Study } from '../study/study.js';
import { counted } from '../values/text.js';
import { MAX_CELLS, type SweepFile } from './file.js';
import { withNamedValues } from './named-values.js';
import type { ParsedFile } from './parse-file.js';
import { placed, type Setting } from './setting.js';

const COPIED_CHARACTERS = 20_000_000;
const PARSED_CHARACTERS = 1_000_000;

/** Each grid mapping as its axes, and each axis as its settings. */
function axesOf({ grid }: SweepFile): Setting[][][] {
  const mappings = [grid ?? {}].flat();
  if (mappings.length === 0) return [[]];

  return mappings.map((mapping, at) =>
    Object.entries(mapping).map(([key, values]) => {
      const path = Array.isArray(grid) ? ['grid', at, key] : ['grid', key];
      if (!Array.isArray(values)) return [{ key, value: values, path }];
      if (values.length === 0) throw new InputError({ path, message: 'needs at least one value' });
      return values.map((value: unknown, index) => ({ key, value, path: [...path, index] }));
    }),
  );
}

/** Every cell holds the program, and each version of it is parsed, all before anything else can run. */
function refuseHeavyProgram({ program }: ParsedFile, grids: Setting[][][], cells: number): void {
  if (!program) return;

  const varies = grids.flat(2).some(({ key }) => key.split('.')[0] === program.key);
  const most = Math.floor(
    (varies ? PARSED_CHARACTERS : COPIED_CHARACTERS) / JSON.stringify(program.value).length,
  );
  if (cells <= Math.max(1, most)) return;

  const message = `makes ${counted(cells, 'cell')}, and a ${program.key} this long may have ${counted(most, 'cell')}; split it`;
  throw new InputError({ path: ['grid'], message });
}

/** The distinct cells of a sweep file, in the order written. */
export function cellsOf(study: Study, file: ParsedFile, edition: number): PlacedCell[] {
  const fixed: Setting[] = Object.entries(file.params ?? {}).map(([key, value]) => ({
    key,
    value,
    path: ['params', key],
  }));
  if (file.program) fixed.push({ ...file.program, path: [file.program.key] });
  const grids = axesOf(file).map((axes) => withNamedValues(study, fixed, axes));

  const size = grids.reduce((sum, axes) => sum + axes.reduce((n, axis) => n * axis.length, 1), 0);
  if (size > MAX_CELLS) {
    const limit = counted(MAX_CELLS, 'cell');
    const message = `makes ${counted(size, 'cell')}, and a sweep may have ${limit}; split it`;
    throw new InputError({ path: ['grid'], message });
  }

  refuseHeavyProgram(file, grids, size);

  const cells = grids
    .flatMap((axes) =>
      axes.reduce<Setting[][]>(
        (combos, axis) => combos.flatMap((combo) => axis.map((setting) => [...combo, setting])),
        [fixed],
      ),
    )
    .map((settings) => placed(study, settings, edition));

  const controls = edition < 2 ? [] : (study.controlsFor?.(cells.map((it) => it.params)) ?? []);
  const locate = cells[0]?.locate ?? ((path) => path);
  const all = [...cells, ...controls.map((params) => ({ ...cellOf(params), locate }))];
  return [...new Map(all.map((cell) => [cell.id, cell])).values()];
}
