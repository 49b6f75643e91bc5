import { InvalidArgumentError, Option } from 'commander';
import { withParam } from '../../core/sweep/set-param.js';
import { typedValue } from '../../core/sweep/typed-value.js';

export type Pairs = Record<string, unknown>;

export interface JsonFlag {
  json?: boolean;
}

export function jsonFlag(): Option {
  return new Option('--json', 'print the result as JSON');
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

export function addPair(pair: string, earlier?: Pairs): Pairs {
  const [, key, text = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (!key) throw new InvalidArgumentError('Write it as key=value.');
  return { ...earlier, [key]: typedValue(text) };
}

/** `a.b=1` as `{ a: { b: 1 } }`. */
export function nested(pairs: Pairs = {}): Pairs {
  return Object.entries(pairs).reduce((all, [key, value]) => withParam(all, key, value), {});
}
