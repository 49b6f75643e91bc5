import { getHeapStatistics, setFlagsFromString } from 'node:v8';

/** How far the heap may grow between collections. A small one is collected too often at the lower rate. */
const GROWTH_PERCENT = { small: 100, large: 25 };
const LARGE_BYTES = 200 * 2 ** 20;
const CHECK_MS = 100;

/** V8 lets a heap grow to four times what is alive, so 250 MB of long texts would take a gigabyte. */
export function keepHeapSmall(): void {
  setFlagsFromString(`--heap-growing-percent=${GROWTH_PERCENT.small}`);

  const watch = setInterval(() => {
    if (getHeapStatistics().used_heap_size < LARGE_BYTES) return;
    setFlagsFromString(`--heap-growing-percent=${GROWTH_PERCENT.large}`);
    clearInterval(watch);
  }, CHECK_MS).unref();
}
