/** A list that grows at its end without being copied, so that a late round costs what an early one does. */
export type Chain<T> = { last: T; earlier: Chain<T>; length: number } | undefined;

export function lengthOf(chain: Chain<unknown>): number {
  return chain?.length ?? 0;
}

export function extended<T>(earlier: Chain<T>, last: T): Chain<T> {
  return { last, earlier, length: lengthOf(earlier) + 1 };
}

/** The entries from this place on, oldest first. */
export function entriesOf<T>(chain: Chain<T>, from = 0): T[] {
  const entries: T[] = [];
  for (let link = chain; link && link.length > from; link = link.earlier) entries.push(link.last);
  return entries.reverse();
}
