const LARGEST = { inputs: 500, characters: 2 ** 21 };

interface Waiting<In, Out> {
  input: In;
  resolve(output: Out): void;
  reject(error: unknown): void;
}

/**
 * Turns a function of many inputs, which gives an output for each, into a function of one. Whatever
 * arrives while a batch is under way makes the next, so batches grow with the load and add no wait
 * when there is none.
 */
export function batched<In, Out>(
  run: (inputs: In[]) => Promise<Out[]>,
  charactersOf: (input: In) => number = () => 0,
): (input: In) => Promise<Out> {
  const queue: Waiting<In, Out>[] = [];
  let draining = false;

  function takeBatch(): Waiting<In, Out>[] {
    let characters = 0;
    const last = queue.findIndex(
      ({ input }, at) =>
        at + 1 === LARGEST.inputs || (characters += charactersOf(input)) >= LARGEST.characters,
    );
    return queue.splice(0, last < 0 ? queue.length : last + 1);
  }

  async function drain(): Promise<void> {
    draining = true;

    while (queue.length > 0) {
      await new Promise((resolve) => setImmediate(resolve));
      const batch = takeBatch();
      try {
        const outputs = await run(batch.map(({ input }) => input));
        outputs.forEach((output, at) => batch[at]?.resolve(output));
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    draining = false;
  }

  return (input) =>
    new Promise((resolve, reject) => {
      queue.push({ input, resolve, reject });
      if (!draining) void drain();
    });
}
