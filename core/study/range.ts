/** What a measure can be, by its definition. */
export type Range = readonly [least: number, most: number];

export const SHARE: Range = [0, 1];

export function isShare(range: Range | undefined): boolean {
  return range?.[0] === 0 && range[1] === 1;
}

/** The least range that holds all of these. Undefined if there are none, or one is not known. */
export function spanning(ranges: (Range | undefined)[]): Range | undefined {
  const known = ranges.filter((it) => it !== undefined);
  if (known.length === 0 || known.length < ranges.length) return undefined;
  return known.reduce((a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])]);
}
