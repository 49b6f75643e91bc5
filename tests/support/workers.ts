type Worker = { url: string };

export async function callsBy({ url }: Worker) {
  const metrics = await (await fetch(`${url}/metrics`)).text();
  return Number(/^murmur_calls_total\S* (\d+)/m.exec(metrics)?.[1] ?? 0);
}

/** Temporal may give one worker all the batches of a small sweep, so this plays until two have shared one. */
export async function playUntilShared(workers: Worker[], play: (attempt: number) => Promise<void>) {
  for (let attempt = 1; attempt <= 10; attempt++) {
    const before = await Promise.all(workers.map(callsBy));
    await play(attempt);
    const after = await Promise.all(workers.map(callsBy));
    if (after.filter((calls, at) => calls > before[at]).length > 1) return;
  }
  throw new Error('one worker made all the calls, ten times over');
}
