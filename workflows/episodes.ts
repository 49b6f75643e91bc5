import { continueAsNew, sleep, workflowInfo } from '@temporalio/workflow';
import { activitiesWith } from './proxy.js';

/** One episode, or a batch of short ones: one activity after another, until there is no more to play. */
export async function episodesWorkflow(
  sweep: string,
  episodes: number[],
  heartbeatTimeout: number,
): Promise<void> {
  while (!workflowInfo().continueAsNewSuggested) {
    const played = await activitiesWith(heartbeatTimeout).playRounds(sweep, episodes);
    ({ episodes, heartbeatTimeout } = played);

    if (episodes.length === 0) return;
    if (played.mustWait) await sleep('1 second');
  }
  return continueAsNew<typeof episodesWorkflow>(sweep, episodes, heartbeatTimeout);
}
