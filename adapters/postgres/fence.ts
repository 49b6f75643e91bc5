/**
 * Until when PGlite's thread may touch its folder, in epoch milliseconds. It is shared memory, so that
 * the thread can check it in the middle of a query.
 */
export type Fence = BigInt64Array<SharedArrayBuffer>;

const CLOSED = -1n;

export function createFence(until: number): Fence {
  const fence = new BigInt64Array(new SharedArrayBuffer(8));
  moveFence(fence, until);
  return fence;
}

/** Null closes it for good. */
export function moveFence(fence: Fence, until: number | null): void {
  Atomics.store(fence, 0, until === null ? CLOSED : BigInt(Math.floor(until)));
  Atomics.notify(fence, 0);
}

/** Blocks while the time is up, until the fence is moved. False once it is closed. */
export function passFence(fence: Fence): boolean {
  for (;;) {
    const until = Atomics.load(fence, 0);
    if (until === CLOSED) return false;
    if (Date.now() < until) return true;
    Atomics.wait(fence, 0, until);
  }
}
