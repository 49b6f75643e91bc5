import { cellOf, type Path, type PlacedCell } from '../cells/cell.js';
import { InputError } from '../input/errors.js';
import { parseInput } from '../input/parse-input.js';
import type { Study } from '../study/study.js';
import { EDITION, withDefaults } from './defaults.js';
import { withParam } from './set-param.js';

/** One value that a sweep file gives a parameter. */
export interface Setting {
  key: string;
  value: unknown;
  /** Where the sweep file has it. */
  path: Path;
  /** What the grid calls it. */
  name?: string;
}

export function isWithin(path: Path | undefined, outer: Path): boolean {
  return outer.every((part, at) => part === path?.[at]);
}

/** The cell that these settings make. Throws an InputError with the sweep file's paths. */
export function placed(study: Study, settings: Setting[], edition = EDITION): PlacedCell {
  const parts = ({ key }: Setting): string[] => key.split('.');
  const ordered = settings.toSorted((a, b) => parts(a).length - parts(b).length);

  const locate = (param: Path): Path => {
    const source = ordered.findLast((setting) => isWithin(param, parts(setting)));
    if (source) return [...source.path, ...param.slice(parts(source).length)];
    return ordered.findLast((s) => parts(s)[0] === param[0])?.path ?? ['params', ...param];
  };

  const written = ordered.reduce((params, { key, value }) => withParam(params, key, value), {});
  const parsed: unknown = JSON.parse(JSON.stringify(parseInput(study.params, written, locate)));
  const params = withDefaults(study, parsed, edition);

  const names = ordered.flatMap(({ key, name }) => (name === undefined ? [] : [{ key, name }]));
  return { ...cellOf(params), ...(names.length > 0 && { names }), locate };
}

/** Where `attempt` finds fault with the sweep file. */
export function faultsOf(attempt: () => unknown): Path[] {
  try {
    attempt();
    return [];
  } catch (error) {
    if (error instanceof InputError) return error.problems.map(({ path = [] }) => path);
    throw error;
  }
}
