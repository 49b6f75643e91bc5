import { z } from 'zod';
import type { ChatRequest, Reply } from '../../core/calls/call.js';
import { servedAs, UNNAMED } from '../../core/calls/served.js';
import { ModelFault } from './fault.js';
import { replyFrom, usage } from './openai-reply.js';
import { chatBody, droppableIn } from './openai-request.js';
import { embedding, shaped, type ModelServer } from './server.js';
import type { Transport } from './transport.js';

/** OpenAI answers 400 when a model's thinking takes the whole cap. */
const ALL_THOUGHT: Reply = {
  text: '',
  finish: 'length',
  input_tokens: null,
  output_tokens: null,
  served: UNNAMED,
};

const embedReply = z.object({
  model: z.string().nullish(),
  data: z.array(z.object({ index: z.number().default(0), embedding: z.array(z.number()) })),
  usage,
});

const listing = z.object({
  data: z.array(z.object({ id: z.string(), owned_by: z.string().nullish() })).nullable(),
});

export function openaiServer(url: string, transport: Transport): ModelServer {
  // The `openai` library would take a fifth of a worker's time, and its retries are not wanted.
  const at = (path: string): URL => new URL(`${url.replace(/\/$/, '')}/${path}`);
  const completions = at('chat/completions');

  /** By model, the fields without which a call that had been refused was answered. */
  const refusedBy = new Map<string, string[]>();

  async function chat(
    model: string,
    request: ChatRequest,
    seed: number,
    signal?: AbortSignal,
    refused = refusedBy.get(model) ?? [],
  ): Promise<Reply> {
    const unsent = [...(request.omit ?? []), ...refused];

    try {
      const body = chatBody(request, { model, seed, unsent });
      const reply = await transport.request(completions, JSON.stringify(body), signal);
      refusedBy.set(model, [...new Set([...(refusedBy.get(model) ?? []), ...refused])]);

      const lost = refused.filter((field) => field !== 'max_tokens');
      return replyFrom(reply, request.max_tokens, (named) =>
        servedAs(named || model, { unsent: lost }),
      );
    } catch (error) {
      if (!(error instanceof ModelFault)) throw error;
      if (error.reason.code === 'output_limit') return ALL_THOUGHT;
      if (error.reason.code !== 'request_refused') throw error;

      const named = droppableIn(error.message, request, unsent);
      if (named.length === 0) throw error;
      return chat(model, request, seed, signal, [...refused, ...named]);
    }
  }

  return {
    chat,

    async embed(model, request, _seed, signal) {
      const body = JSON.stringify({ model, input: request.texts, encoding_format: 'float' });
      const reply = shaped(embedReply, await transport.request(at('embeddings'), body, signal));
      const vectors = reply.data
        .toSorted((a, b) => a.index - b.index)
        .map((entry) => entry.embedding);

      return embedding(request, vectors, {
        input_tokens: reply.usage.prompt_tokens,
        served: reply.model || model,
      });
    },

    async models() {
      const { data } = shaped(listing, await transport.request(at('models')));
      return {
        names: (data ?? []).map(({ id }) => id),
        // Ollama lists its models as owned by "library".
        truncatesSilently: (data ?? []).some(({ owned_by }) => owned_by === 'library'),
      };
    },
  };
}
