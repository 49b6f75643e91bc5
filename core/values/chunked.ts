/** The values in lists of `size`; the last may be shorter. */
export function chunked<T>(values: Iterable<T>, size: number): Generator<T[]> {
  return chunkedBy(values, size, () => 1);
}

/** The values in lists that each end with the one that brings their weight to `most`. */
export function* chunkedBy<T>(
  values: Iterable<T>,
  most: number,
  weightOf: (value: T) => number,
): Generator<T[]> {
  let chunk: T[] = [];
  let weight = 0;

  for (const value of values) {
    chunk.push(value);
    weight += weightOf(value);
    if (weight < most) continue;

    yield chunk;
    [chunk, weight] = [[], 0];
  }
  if (chunk.length > 0) yield chunk;
}
