/** Where `isReached` turns true between `low` and `high`, to a billionth of that range. */
export function bisect(isReached: (x: number) => boolean, low: number, high: number): number {
  for (let halvings = 0; halvings < 30; halvings++) {
    const middle = (low + high) / 2;
    if (isReached(middle)) high = middle;
    else low = middle;
  }
  return high;
}

/** The least whole number from 1 to `most` that is enough, or null. */
export function leastEnough(isEnough: (count: number) => boolean, most: number): number | null {
  if (!isEnough(most)) return null;

  let [low, high] = [0, most];
  while (high - low > 1) {
    const middle = Math.ceil((low + high) / 2);
    if (isEnough(middle)) high = middle;
    else low = middle;
  }
  return high;
}
