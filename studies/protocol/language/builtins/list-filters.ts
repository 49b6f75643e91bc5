import { groups } from 'd3-array';
import { suggest } from '../../../../core/input/errors.js';
import { lookUp, slice } from '../access.js';
import { identityOf, order } from '../compare.js';
import { Fault } from '../fault.js';
import { allowList, spend } from '../meter.js';
import { add } from '../operators.js';
import { joinEach, textOf } from '../print.js';
import { asInteger, asList, asString, Grouping, Missing, truthy, type Value } from '../value.js';
import { extreme, lengthOf, nothing, usable } from './aggregates.js';
import { bound, drawing, taking, type Builtin, type Parameter, type Use } from './builtin.js';
import { pick } from './functions.js';
import { itemsOf } from './methods.js';
import { TESTS } from './tests.js';

type KeyOf = (entry: Value) => Value;

const ATTRIBUTE: Parameter = ['attribute', null];
const CASE: Parameter = ['case_sensitive', false];
const REVERSE: Parameter = ['reverse', false];

/** Follows a path such as `points.2` into an entry. What is missing on the way stays missing. */
function attribute(path: Value, otherwise: Value = null): KeyOf {
  const digits = (key: string): Value => (/^\d+$/.test(key) ? Number(key) : key);
  const keys = typeof path === 'string' ? asString(path).split('.').map(digits) : [path];
  const inside = (whole: Value, key: Value): Value =>
    whole instanceof Missing ? whole : lookUp(whole, key);

  return (entry) => {
    spend(keys.length);
    const value = path === null ? entry : keys.reduce(inside, entry);
    return value instanceof Missing && otherwise !== null ? otherwise : value;
  };
}

function folded(keyOf: KeyOf, caseSensitive: Value): KeyOf {
  if (truthy(caseSensitive)) return keyOf;
  return (entry) => {
    const key = keyOf(entry);
    return typeof key === 'string' ? asString(key).toLowerCase() : key;
  };
}

function sorted(entries: Value[], keyOf: KeyOf, reverse: Value = false): Value[] {
  const sign = truthy(reverse) ? -1 : 1;
  const keyed = entries.map((entry) => ({ entry, key: keyOf(entry) }));
  return keyed.sort((a, b) => sign * order(a.key, b.key)).map(({ entry }) => entry);
}

/** The filter or test that a text names, to be applied to each entry. */
function applied(among: Map<string, Builtin>, [name = null, ...rest]: Value[], use: Use): KeyOf {
  const builtin = among.get(asString(name));
  if (!builtin) {
    const cure = suggest(asString(name), [...among.keys()]);
    throw new Fault(`"${asString(name)}" is no ${among === TESTS ? 'test' : 'filter'}; ${cure}`);
  }
  return (entry) => {
    spend(3);
    return builtin({ ...use, values: [entry, ...rest] });
  };
}

function selecting(wanted: boolean, byAttribute: boolean): Builtin {
  return (use) => {
    const [list = null, ...rest] = use.values;
    const keyOf = attribute(byAttribute ? (rest.shift() ?? null) : null);
    const test = rest.length > 0 ? applied(TESTS, rest, use) : truthy;
    return asList(list).filter((entry) => truthy(test(keyOf(entry))) === wanted);
  };
}

function extremeFilter(name: 'min' | 'max'): Builtin {
  return taking(['list', CASE, ATTRIBUTE], (list, exact, path) =>
    extreme(name, list, folded(attribute(path), exact)),
  );
}

/** Jinja's sum of an empty list is 0. That of a list whose values are all missing is nothing. */
function sum(list: Value, path: Value, start: Value): Value {
  const entries = asList(list).map(attribute(path));
  const terms = usable(entries);
  if (terms.length === 0 && entries.length > 0) return nothing('sum', entries);
  return terms.reduce((total, term) => add(total, term), start);
}

function batch(list: Value, count: Value, fill: Value): Value {
  const [entries, size] = [asList(list), asInteger(count)];
  if (size < 1) throw new Fault('its size must be at least 1');
  allowList(size);

  return Array.from({ length: Math.ceil(entries.length / size) }, (_, at) => {
    const part = entries.slice(at * size, (at + 1) * size);
    return fill === null ? part : part.concat(Array(size - part.length).fill(fill));
  });
}

/** Into this many parts, of which the first are the longer ones. */
function sliced(list: Value, count: Value, fill: Value): Value {
  const [entries, parts] = [asList(list), asInteger(count)];
  if (parts < 1) throw new Fault('needs at least 1 part');
  allowList(parts);

  const longer = entries.length % parts;
  const startOf = (at: number): number =>
    at * Math.floor(entries.length / parts) + Math.min(at, longer);
  return Array.from({ length: parts }, (_, at) => {
    const part = entries.slice(startOf(at), startOf(at + 1));
    return fill !== null && at >= longer ? [...part, fill] : part;
  });
}

function groupBy(list: Value, path: Value, otherwise: Value, exact: Value): Value {
  const nameOf = attribute(path, otherwise);
  const keyOf = folded(nameOf, exact);
  return groups(sorted(asList(list), keyOf), (entry) => identityOf(keyOf(entry))).map(
    ([, entries]) => Object.assign(new Grouping(), [nameOf(entries[0] ?? null), entries]),
  );
}

/** `filters` are all of them, for `map`. */
export function listFilters(filters: () => Map<string, Builtin>): Record<string, Builtin> {
  return {
    length: taking(['list'], lengthOf),
    count: taking(['list'], lengthOf),
    list: taking(['list'], (list) => [...asList(list)]),
    first: taking(['list'], (list) => lookUp(Array.isArray(list) ? list : asList(list), 0)),
    last: taking(['list'], (list) => lookUp(Array.isArray(list) ? list : asList(list), -1)),
    reverse: taking(['list'], (list) =>
      typeof list === 'string' ? slice(list, [null, null, -1]) : asList(list).toReversed(),
    ),
    random: drawing(['list'], pick),
    items: taking(['mapping'], itemsOf),
    batch: taking(['list', 'linecount', ['fill_with', null]], batch),
    slice: taking(['list', 'slices', ['fill_with', null]], sliced),
    groupby: taking(['list', 'attribute', ['default', null], CASE], groupBy),
    sum: taking(['list', ATTRIBUTE, ['start', 0]], sum),
    min: extremeFilter('min'),
    max: extremeFilter('max'),

    join: taking(['list', ['d', ''], ATTRIBUTE], (list, separator, path) =>
      joinEach(asList(list).map(attribute(path)), textOf, textOf(separator)),
    ),
    sort: taking(['list', REVERSE, CASE, ATTRIBUTE], (list, reverse, exact, paths) => {
      const each = typeof paths === 'string' ? asString(paths).split(',') : [paths];
      const keys = each.map((path) => folded(attribute(path), exact));
      return sorted(asList(list), (entry) => keys.map((keyOf) => keyOf(entry)), reverse);
    }),
    dictsort: taking(['mapping', CASE, ['by', 'key'], REVERSE], (mapping, exact, by, reverse) => {
      if (by !== 'key' && by !== 'value') throw new Fault("sorts by 'key' or by 'value'");
      return sorted(itemsOf(mapping), folded(attribute(by === 'key' ? 0 : 1), exact), reverse);
    }),
    unique: taking(['list', CASE, ATTRIBUTE], (list, exact, path) => {
      const keyOf = folded(attribute(path), exact);
      return groups(asList(list), (entry) => identityOf(keyOf(entry))).map(
        ([, [first = null]]) => first,
      );
    }),

    select: selecting(true, false),
    reject: selecting(false, false),
    selectattr: selecting(true, true),
    rejectattr: selecting(false, true),
    map(use) {
      const [list = null, ...rest] = use.values;
      if (rest.length > 0) return asList(list).map(applied(filters(), rest, use));

      const [, path = null, otherwise] = bound(['list', 'attribute', ['default', null]], use);
      return asList(list).map(attribute(path, otherwise));
    },
  };
}
