import {
  condition,
  continueAsNew,
  defineSignal,
  setHandler,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import { slidingWindow, type Runtime } from '../engine/play/window.js';
import { episodeWorkflow } from './episode.js';
import { activitiesWith } from './proxy.js';

/** Temporal lets a run have 2,000 children. Those that it has handed over no longer count. */
const MOST_CHILDREN = 1800;
/** Until an activity's result gives the one that the workers' settings call for. */
const FIRST_HEARTBEAT_TIMEOUT_MS = 12_000;

/** The sweep was resumed or extended. */
export const wake = defineSignal('wake');

/**
 * Keeps a workflow running for each episode in the engine's window. Children outlive a
 * continue-as-new, so the window never drains; `handedOver` are those that were running then.
 */
export async function sweepWorkflow(sweep: string, handedOver: number[] = []): Promise<void> {
  let heartbeatTimeout = FIRST_HEARTBEAT_TIMEOUT_MS;

  const runtime: Runtime = {
    async next() {
      const next = await activitiesWith(heartbeatTimeout).nextEpisodes(sweep);
      heartbeatTimeout = next.heartbeatTimeout;
      return next.episodes;
    },

    async start(episode, ended) {
      try {
        const child = await startChild(episodeWorkflow, {
          workflowId: `${workflowInfo().workflowId}/${episode}`,
          args: [sweep, episode, heartbeatTimeout],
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
