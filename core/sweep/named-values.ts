import { modelName } from '../calls/model.js';
import { InputError } from '../input/errors.js';
import type { Study } from '../study/study.js';
import { canonical } from '../values/hash.js';
import { isRecord } from '../values/is-record.js';
import { faultsOf, isWithin, placed, type Setting } from './setting.js';

const NAME = /^\S(?:.{0,58}\S)?$/;
/** A parse reports only its first problems, so only this many keys can be told to be at fault. */
const KEYS_TRIED = 10;

/** Whether a mapping on an axis names values, or is one. `others` are the rest of a cell. */
function namesValues(study: Study, setting: Setting, others: Setting[]): boolean {
  const { key, value: mapping, path } = setting;
  if (!isRecord(mapping)) return false;

  const keys = Object.keys(mapping).slice(0, KEYS_TRIED);
  if (keys.length === 0 || canonical(keys) === '["file"]') return false;
  if (study.openParams) {
    return key === 'model' ? !('name' in mapping) : !modelName.safeParse(mapping.name).success;
  }

  const faultsWith = (value: unknown): (string | number | undefined)[] =>
    faultsOf(() => placed(study, [...others, { key, value, path }]))
      .filter((fault) => isWithin(fault, path))
      .map((fault) => fault[path.length]);

  // A mapping with a slip in one field is still meant as one value, and gets that value's error.
  const faults = faultsWith(mapping);
  const isValue = (name: string): boolean =>
    isRecord(mapping[name]) || faultsWith(mapping[name]).length === 0;
  if (faults.includes(undefined)) return true;
  return keys.every((name) => faults.includes(name)) && keys.some(isValue);
}

function namedValues({ key, value: mapping, path }: Setting): Setting[] {
  const seen = new Map<string, string>();

  return Object.entries(isRecord(mapping) ? mapping : {}).map(([name, value]) => {
    const refuse = (message: string): InputError =>
      new InputError({ path: [...path, name], message });
    if (!NAME.test(name)) throw refuse('a name is one line of 1 to 60 characters');

    const twin = seen.get(canonical(value));
    if (twin !== undefined) throw refuse(`is the same as "${twin}"; change one, or remove it`);
    seen.set(canonical(value), name);

    return { key, value, name, path: [...path, name] };
  });
}

/** The axes of one grid, in which each mapping that names values has become those values. */
export function withNamedValues(study: Study, fixed: Setting[], axes: Setting[][]): Setting[][] {
  const isOpen = ([first]: Setting[]): boolean =>
    isRecord(first?.value) && typeof first.path.at(-1) === 'string';
  const firstCell = (of: Setting[][]): Setting[] => [
    ...fixed,
    ...of.flatMap((axis) => axis.slice(0, 1)),
  ];

  if (!axes.some(isOpen)) return axes;
  if (!study.openParams && faultsOf(() => placed(study, firstCell(axes))).length === 0) return axes;

  const settled = axes.filter((axis) => !isOpen(axis));
  return axes.map((axis) => {
    const [setting] = axis;
    if (!setting || !isOpen(axis)) return axis;

    const values = namesValues(study, setting, firstCell(settled)) ? namedValues(setting) : axis;
    settled.push(values);
    return values;
  });
}
