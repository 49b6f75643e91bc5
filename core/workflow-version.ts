/**
 * Raise it with any change to the code in the workflow bundle. Each version has a task queue of its
 * own, so no worker ever replays another's histories, and sweeps of an earlier one are started again.
 */
export const WORKFLOW_VERSION = 1;
