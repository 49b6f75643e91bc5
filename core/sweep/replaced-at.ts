import { isRecord } from '../values/is-record.js';

/** A copy of `value` with another value at this path. Undefined takes the key out. */
export function replacedAt<T>(value: T, path: (string | number)[], by: unknown): T;
export function replacedAt(value: unknown, path: (string | number)[], by: unknown): unknown {
  const [step, ...rest] = path;
  if (step === undefined) return by;
  if (Array.isArray(value)) {
    return value.map((entry, at) => (at === step ? replacedAt(entry, rest, by) : entry));
  }
  if (!isRecord(value)) return value;

  const { [step]: old, ...others } = value;
  const inner = replacedAt(old, rest, by);
  return inner === undefined ? others : { ...value, [step]: inner };
}
