import { hash } from 'node:crypto';
import { stringify } from 'safe-stable-stringify';

/** JSON with sorted keys, so equal values give equal text wherever they were stored. */
export function canonical(value: unknown): string {
  return stringify(value) ?? 'null';
}

/** The first `length` hex digits of the SHA-256 of a value's canonical form. */
export function digest(value: unknown, length = 32): string {
  return hash('sha256', canonical(value)).slice(0, length);
}
