/** The endpoints' slots limit the calls; a round that waits for one costs only memory. */
const ROUNDS_AT_ONCE = 2000;

/** Options of Temporal's worker. */
export const TUNING = {
  maxConcurrentActivityTaskExecutions: ROUNDS_AT_ONCE,
  maxCachedWorkflows: ROUNDS_AT_ONCE,
  // By default the SDK cuts off workflow code after 5 seconds, also when the process merely stood
  // still, and Node can abort on such a cut. The SDK reads this option, but leaves it out of its types.
  isolateExecutionTimeout: '30 days',
} as const;
