export type FieldValue = string | number | boolean;

/** Null where an optional value was left out, and undefined where it could not be read. */
export type Reading = FieldValue | null | undefined;

/** One value that a reply is to give. */
export interface Wanted {
  /** Its key in a JSON object. */
  name: string;
  type: 'text' | 'integer' | 'number' | 'boolean' | 'choice';
  min?: number | undefined;
  max?: number | undefined;
  choices?: readonly FieldValue[] | undefined;
  /** Where the choices are letters, the option that each stands for. */
  options?: readonly string[];
  optional?: boolean | undefined;
}

export function isWithin(size: number, { min = -Infinity, max = Infinity }: Wanted): boolean {
  return size >= min && size <= max;
}

export function textWithin(wanted: Wanted, given: unknown): string | undefined {
  if (typeof given !== 'string' && typeof given !== 'number') return undefined;
  const text = String(given).trim();
  return isWithin([...text].length, wanted) ? text : undefined;
}

export function unanimous<T>(values: (T | undefined)[]): T | undefined {
  return values.every((value) => value === values[0]) ? values[0] : undefined;
}

export function complete<T>(readings: (T | undefined)[]): T[] | undefined {
  return readings.every((reading) => reading !== undefined) ? readings : undefined;
}
