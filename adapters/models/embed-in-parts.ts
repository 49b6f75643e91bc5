import { sum, transpose } from 'd3-array';
import type { EmbedRequest, Reply } from '../../core/calls/call.js';
import { ModelFault } from './fault.js';
import type { ModelServer } from './server.js';

/** Characters. A server that refuses so short a text has some other fault. */
const SHORTEST = 64;

/** At the last space before the middle, if one is near. */
function halves(text: string): string[] {
  const characters = [...text];
  const middle = Math.floor(characters.length / 2);
  const space = characters.lastIndexOf(' ', middle);
  const at = space > middle / 2 ? space : middle;
  return [characters.slice(0, at).join(''), characters.slice(at).join('')];
}

function meanDirection(vectors: number[][]): number[] {
  const unit = (vector: number[]): number[] => {
    const length = Math.sqrt(sum(vector, (part) => part * part)) || 1;
    return vector.map((part) => part / length);
  };
  return unit(transpose<number>(vectors.map(unit)).map((parts) => sum(parts)));
}

/**
 * Embeds texts of any length. One that the embedder's window cannot hold is halved until its parts
 * fit, and gets the mean of their vectors, so that no part of it is lost. `split` counts those.
 */
export async function embedInParts(
  server: ModelServer,
  model: string,
  request: EmbedRequest,
  seed: number,
  signal?: AbortSignal,
): Promise<Reply> {
  try {
    return await server.embed(model, request, seed, signal);
  } catch (error) {
    const isTooLong = error instanceof ModelFault && error.reason.code === 'context_exceeded';
    const [first = '', ...others] = request.texts;
    const isAlone = others.length === 0;
    if (!isTooLong || (isAlone && first.length <= SHORTEST)) throw error;

    // One after another, since the call holds one slot.
    const parts: Reply[] = [];
    for (const text of isAlone ? halves(first) : request.texts) {
      parts.push(await embedInParts(server, model, { ...request, texts: [text] }, seed, signal));
    }

    const vectors = parts.flatMap((part) => part.vectors ?? []);
    const isMetered = parts.every(({ input_tokens }) => input_tokens !== null);
    return {
      text: '',
      finish: 'embed',
      vectors: isAlone ? [meanDirection(vectors)] : vectors,
      split: isAlone ? 1 : sum(parts, ({ split }) => split),
      input_tokens: isMetered ? sum(parts, ({ input_tokens }) => input_tokens) : null,
      output_tokens: 0,
      served: parts[0]?.served ?? model,
    };
  }
}
