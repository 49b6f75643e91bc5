// The root of the workflow bundle. It holds no study, so plugins never change it.
export { episodesWorkflow } from './episodes.js';
export { sweepWorkflow } from './sweep.js';
