import { continueAsNew, sleep, workflowInfo } from '@temporalio/workflow';
import type { Outcome } from '../engine/play/window.js';
import { activitiesWith } from './proxy.js';

/** One activity after another, until the engine says that there is no more to play. */
export async function episodeWorkflow(
  sweep: string,
  episode: number,
  heartbeatTimeout: number,
): Promise<Outcome> {
  while (!workflowInfo().continueAsNewSuggested) {
    const played = await activitiesWith(heartbeatTimeout).playRound(sweep, episode);
    heartbeatTimeout = played.heartbeatTimeout;

    if (played.outcome === 'wait') await sleep('1 second');
    else if (played.outcome !== 'more') return played.outcome;
  }
  return continueAsNew<typeof episodeWorkflow>(sweep, episode, heartbeatTimeout);
}
