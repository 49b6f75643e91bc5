import {
  condition,
  continueAsNew,
  defineSignal,
  setHandler,
  sleep,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import { MOST_STARTS, slidingWindow, type Batch, type Runtime } from '../engine/play/window.js';
import { episodesWorkflow } from './episodes.js';
import { activitiesWith } from './proxy.js';

/** Temporal lets a run have 2,000 children. Those that it has handed over no longer count. */
const MOST_CHILDREN = 1800;
/**
 * The least time between turns, in which episodes that are to share a batch gather. What has ended is
 * then replaced by at most MOST_STARTS children, so this workflow's work does not grow with the rate.
 */
const TURN_MS = { perEpisode: 50, most: 500 };
/** Until an activity's result gives the one that the workers' settings call for. */
const FIRST_HEARTBEAT_TIMEOUT_MS = 12_000;

/** The sweep was resumed or extended. */
export const wake = defineSignal('wake');

/**
 * Keeps every episode of the engine's window running in a child workflow. Children outlive a
 * continue-as-new, so the window never drains; `handedOver` are those that were running then.
 */
export async function sweepWorkflow(sweep: string, handedOver: Batch[] = []): Promise<void> {
  let heartbeatTimeout = FIRST_HEARTBEAT_TIMEOUT_MS;
  let together = 1;
  let turnAt = 0;

  const runtime: Runtime = {
    async next() {
      if (Date.now() < turnAt) await sleep(turnAt - Date.now());
      turnAt = Date.now() + Math.min(together * TURN_MS.perEpisode, TURN_MS.most);

      const next = await activitiesWith(heartbeatTimeout).nextEpisodes(sweep);
      ({ heartbeatTimeout, together } = next);
      return next.episodes;
    },

    batchSize: (idle) => Math.max(together, Math.ceil(idle / MOST_STARTS)),

    async start({ id, episodes }, ended) {
      try {
        const child = await startChild(episodesWorkflow, {
          workflowId: `${workflowInfo().workflowId}/${id}`,
          args: [sweep, episodes, heartbeatTimeout],
          parentClosePolicy: 'ABANDON',
        });
        child.result().then(ended, ended);
        return true;
      } catch (error) {
        if (error instanceof Error && error.name === 'WorkflowExecutionAlreadyStartedError') {
          return false;
        }
        throw error;
      }
    },

    until: (holds, timeout) => (timeout ? condition(holds, timeout) : condition(holds)),

    isDue: (children) => workflowInfo().continueAsNewSuggested || children > MOST_CHILDREN,
  };

  const window = slidingWindow(runtime, handedOver);
  setHandler(wake, window.wake);

  const running = await window.run();
  if (running) await continueAsNew<typeof sweepWorkflow>(sweep, running);
}
