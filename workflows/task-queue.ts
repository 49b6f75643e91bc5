import { WORKFLOW_VERSION } from '../core/workflow-version.js';

/** The task queue of one version of the workflows. `name` is TEMPORAL_TASK_QUEUE. */
export function taskQueueOf(name: string, version = WORKFLOW_VERSION): string {
  return version === 0 ? name : `${name}@${version}`;
}
