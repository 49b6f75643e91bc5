import { isRecord } from '../../core/values/is-record.js';

/** A list gets commas, and a mapping is JSON. */
const textOf = (value: unknown): string => (isRecord(value) ? JSON.stringify(value) : `${value}`);

/** A URL's query, without what is null or undefined. */
export function searchOf(query: object): string {
  const given = Object.entries(query)
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([name, value]): [string, string] => [name, textOf(value)]);
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}
