// What `--set` does to a sweep file.
import { isTable } from '../../adapters/files/read-data.js';
import { modelName } from '../../core/calls/model.js';
import { meantValue, type Precedent } from '../../core/sweep/meant-value.js';
import { replacedAt } from '../../core/sweep/replaced-at.js';
import { withParam } from '../../core/sweep/set-param.js';
import { stopSchema } from '../../core/sweep/stop.js';
import { isRecord } from '../../core/values/is-record.js';
import { valueAt } from '../../core/values/value-at.js';

type Written = Record<string, unknown>;

/** An axis that is held still can no longer be tested, so a sweep with looks plays up to its last. */
function untested({ stop }: Written): Written {
  const seeds = stopSchema.safeParse(stop).data?.at.at(-1);
  return { primary: null, ...(seeds !== undefined && { stop: null, seeds }) };
}

export function overridden(written: Written, set: Written): Written {
  const keys = Object.keys(set);
  const without = (mapping: unknown): unknown => {
    if (Array.isArray(mapping)) return mapping.map(without);
    if (!isRecord(mapping)) return mapping;
    return Object.fromEntries(Object.entries(mapping).filter(([key]) => !keys.includes(key)));
  };

  const params = written.params ?? {};
  if (keys.length === 0 || !isRecord(params)) return written;

  // A bare name replaces a model and keeps its settings, such as the temperature.
  const merged = Object.entries(set).map(([key, value]) => {
    const old = params[key];
    return [
      key,
      typeof value === 'string' && isRecord(old) && 'name' in old
        ? withParam(old, 'name', value)
        : value,
    ];
  });
  return {
    ...written,
    params: { ...params, ...Object.fromEntries(merged) },
    grid: without(written.grid),
    ...(isRecord(written.primary) &&
      keys.includes(String(written.primary.axis)) &&
      untested(written)),
  };
}

const isModel = (value: unknown): boolean => modelName.safeParse(valueAt(value, ['name'])).success;

/** A value of the kind that this one has once its file is read. */
function standIn(value: unknown): unknown {
  const file = valueAt(value, ['file']);
  if (typeof file !== 'string') return value;
  return isTable(file) || valueAt(value, ['directed']) !== undefined ? [] : 'the text of a file';
}

function precedentIn({ params, grid }: Written, key: string): Precedent & { isOfModel: boolean } {
  const axes = [grid].flat().map((mapping) => valueAt(mapping, [key]));
  const isNaming = (axis: unknown): axis is Written => isRecord(standIn(axis)) && !isModel(axis);
  const names = new Map(axes.filter(isNaming).flatMap((axis) => Object.entries(axis)));

  const [param = '', ...inner] = key.split('.');
  const values = [
    valueAt(params, [key]) ?? valueAt(params, [param, ...inner]),
    ...axes.filter((axis) => !isNaming(axis)).flat(),
    ...names.values(),
  ];
  const isOfModel = param === 'model' || [valueAt(params, [param]), ...values].flat().some(isModel);
  return { names, values, isOfModel };
}

/**
 * As `overridden`, with each value as it is meant: a name stands for its value, and a parameter for
 * which `keepsKind` holds keeps its kind. Throws an InputError.
 */
export function overriddenAsMeant(
  written: Written,
  set: Written,
  keepsKind: (key: string) => boolean,
): Written {
  let base = written;

  const entries = Object.entries(set).map(([key, given]) => {
    const { names, values, isOfModel } = precedentIn(written, key);
    if (typeof given !== 'object' && names.has(String(given))) {
      // As on its axis, it takes the place of the whole parameter.
      base = replacedAt(base, ['params', key], undefined);
      return [key, names.get(String(given))];
    }

    const precedent = {
      names: new Map([...names].map(([name, value]) => [name, standIn(value)])),
      values: keepsKind(key) && !isOfModel ? values.map(standIn) : [],
    };
    const meant = meantValue(standIn(given), precedent, ['params', key]);
    return [key, typeof given === 'object' ? given : meant];
  });
  return overridden(base, Object.fromEntries(entries));
}
