import { isRecord } from './is-record.js';

type Change = (record: Record<string, unknown>) => Record<string, unknown>;

/** A copy of a JSON value in which each mapping, at any depth, has been changed. */
export function mapRecords<T>(value: T, change: Change): T;
export function mapRecords(value: unknown, change: Change): unknown {
  if (Array.isArray(value)) return value.map((entry) => mapRecords(entry, change));
  if (!isRecord(value)) return value;

  const entries = Object.entries(value).map(([key, part]) => [key, mapRecords(part, change)]);
  return change(Object.fromEntries(entries));
}
