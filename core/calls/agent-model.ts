import { modelParam } from './model.js';

/** Every model of a protocol or of an episode in Python. These defaults enter the requests' hashes, and cannot change. */
export const modelSchema = modelParam({ temperature: 0.7, max_tokens: 512 });
