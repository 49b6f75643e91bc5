import type { Random } from '../../../../core/values/random.js';
import { Fault } from '../fault.js';
import { allowList } from '../meter.js';
import {
  asInteger,
  asKey,
  asList,
  asNumber,
  Entity,
  finite,
  present,
  type Key,
  type Value,
} from '../value.js';
import {
  countOf,
  deviation,
  extreme,
  lengthOf,
  median,
  modeOf,
  nothing,
  statistic,
  total,
} from './aggregates.js';
import { bound, builtins, drawing, taking, type Builtin } from './builtin.js';

function ofNumber(compute: (number: number) => number): Builtin {
  return taking(['number'], (number) => finite(compute(asNumber(number))));
}

function positive(number: number, orZero = false): number {
  if (number > 0 || (orZero && number === 0)) return number;
  throw new Fault(`needs a positive number, but gets ${number}; bound it with max`);
}

/** Several arguments are a bound, as in `min(me.gift, 10)`, so a missing one is not dropped. */
function minOrMax(name: 'min' | 'max'): Builtin {
  return ({ values, named }) => {
    const lists = values.length > 1 ? [values.map(present)] : values;
    const [list = null] = bound(['list'], { values: lists, named });
    return extreme(name, list);
  };
}

function range(first: Value, second: Value, third: Value): Value {
  const [start, stop] =
    second === null ? [0, asInteger(first)] : [asInteger(first), asInteger(second)];
  const step = asInteger(third);
  if (step === 0) throw new Fault('its step cannot be 0');

  const length = Math.max(0, Math.ceil((stop - start) / step));
  allowList(length);
  return Array.from({ length }, (_, at) => start + at * step);
}

export function pick(random: Random, list: Value): Value {
  const entries = asList(list);
  if (entries.length > 0) return random.pick(entries);
  throw new Fault('cannot pick from an empty list; test the list first');
}

export const FUNCTIONS = builtins({
  sum: taking(['list'], statistic('sum', 1, total)),
  mean: taking(
    ['list'],
    statistic('mean', 1, (numbers) => total(numbers) / numbers.length),
  ),
  median: taking(['list'], statistic('median', 1, median)),
  sd: taking(['list'], statistic('sd', 2, deviation)),
  min: minOrMax('min'),
  max: minOrMax('max'),
  len: taking(['list'], lengthOf),
  count: taking(['list', 'value'], countOf),
  share: taking(['list', 'value'], (list, value) => {
    const [count, length] = [countOf(list, value), lengthOf(list)];
    return length === 0 ? nothing('share', list) : count / length;
  }),
  mode: drawing(['list'], modeOf),

  abs: ofNumber(Math.abs),
  exp: ofNumber(Math.exp),
  log: ofNumber((number) => Math.log(positive(number))),
  sqrt: ofNumber((number) => Math.sqrt(positive(number, true))),
  range: taking(['start', ['stop', null], ['step', 1]], range),

  shuffle: drawing(['list'], (random, list) => random.shuffle(asList(list))),
  pick: drawing(['list'], pick),
  uniform: drawing(['low', 'high'], (random, low, high) =>
    finite(asNumber(low) + (asNumber(high) - asNumber(low)) * random.uniform()),
  ),
  normal: drawing(['mean', 'sd'], (random, mean, sd) =>
    finite(random.normal(asNumber(mean), positive(asNumber(sd), true))),
  ),

  dict: ({ values, named }) => new Map([...entriesOf(values), ...named]),
  namespace: ({ values, named }) => new Entity('namespace', [...entriesOf(values), ...named]),
});

/** The entries of the mapping, or the list of pairs, that `dict` may be given first. */
function entriesOf(values: Value[]): [Key, Value][] {
  const [source = []] = bound([['pairs', []]], { values, named: new Map() });
  const pairs = source instanceof Map ? asList([...source]) : asList(source);

  return pairs.map((pair) => {
    const [key, value, ...more] = asList(pair);
    if (key !== undefined && value !== undefined && more.length === 0) return [asKey(key), value];
    throw new Fault('needs pairs of a key and a value');
  });
}
