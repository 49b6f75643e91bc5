/** The keys that take a word or else a number, a list or a mapping, and that check what they get. */
const KEYS = ['memory', 'network', 'match', 'to', 'model'];

/** The names that stand alone at such a key of a protocol as it is written. */
export function namesOfAnyKind(written: unknown): string[] {
  if (typeof written !== 'object' || written === null) return [];

  return Object.entries(written).flatMap(([key, value]) =>
    KEYS.includes(key) && typeof value === 'string' ? [value.trim()] : namesOfAnyKind(value),
  );
}
