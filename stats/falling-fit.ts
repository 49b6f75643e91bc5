/** The least-squares fit to a series among those that never rise, by pooling adjacent violators. */
export function fallingFit(values: readonly number[]): number[] {
  const runs: { total: number; length: number }[] = [];

  for (const value of values) {
    const run = { total: value, length: 1 };
    for (let last = runs.at(-1); last; last = runs.at(-1)) {
      if (last.total / last.length >= run.total / run.length) break;

      run.total += last.total;
      run.length += last.length;
      runs.pop();
    }
    runs.push(run);
  }
  return runs.flatMap(({ total, length }) => Array.from({ length }, () => total / length));
}
