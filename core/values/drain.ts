/**
 * Works through a list in order, so many entries at a time, and empties it so that finished entries
 * can be freed. After a failure it begins no more. It waits for all that it has begun, so the error
 * is that of the first entry to fail in the list, whichever failed first in time.
 */
export async function drain<In, Out>(
  entries: In[],
  atOnce: number,
  work: (entry: In, at: number) => Promise<Out>,
): Promise<Out[]> {
  const waiting = [...entries.splice(0).entries()].reverse();
  const results: Out[] = [];
  const errors = new Map<number, unknown>();

  async function lane(): Promise<void> {
    for (let next = waiting.pop(); next && errors.size === 0; next = waiting.pop()) {
      const [at, entry] = next;
      try {
        results[at] = await work(entry, at);
      } catch (error) {
        errors.set(at, error);
      }
    }
  }

  await Promise.all(Array.from({ length: Math.min(atOnce, waiting.length) }, lane));
  if (errors.size > 0) throw errors.get(Math.min(...errors.keys()));
  return results;
}
