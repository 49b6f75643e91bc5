import { proxyActivities } from '@temporalio/workflow';
import type { Activities } from './activities.js';

/** The activities as workflows call them. Only a worker that has gone silent times out. */
export function activitiesWith(heartbeatTimeout: number): Activities {
  return proxyActivities<Activities>({
    startToCloseTimeout: '30 days',
    heartbeatTimeout,
    // An eager round would stay with the worker that holds the workflow, even one without a slot.
    allowEagerDispatch: false,
    retry: { initialInterval: '1 second', maximumInterval: '10 seconds' },
  });
}
