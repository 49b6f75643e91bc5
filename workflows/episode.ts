import { continueAsNew, sleep, workflowInfo } from '@temporalio/workflow';
import type { Outcome } from '../engine/play/window.js';
import { activitiesWith } from './proxy.js';

/** One activity after another, until the engine says that there is no more to play. */
export async function episodeWorkflow(
  sweep: string,
  episode: number,
  heartbeatTimeout?: number,
): Promise<Outcome> {
  while (!workflowInfo().continueAsNewSuggested) {
    const played = await activitiesWith(heartbeatTimeout ?? undefined).playRound(sweep, episode);
    const outcome = typeof played === 'string' ? played : played.outcome;
    if (typeof played !== 'string') heartbeatTimeout = played.heartbeatTimeout;

    if (outcome === 'wait') await sleep('1 second');
    else if (outcome !== 'more') return outcome;
  }
  return continueAsNew<typeof episodeWorkflow>(sweep, episode, heartbeatTimeout);
}
