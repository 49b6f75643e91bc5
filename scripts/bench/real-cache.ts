import { join } from 'node:path';
import { Ollama } from 'ollama';
import { createOllama } from '../stack/ollama.js';
import { inArena, type Run } from './arena.js';
import { recordedRounds } from './workload.js';

/**
 * One agent's 20 prompts on the stack's real model, by Ollama's own timing of reading them. A token
 * count shows no cache hit. With `spoiled`, each prompt starts differently, so none can be cached.
 */
export function realCache(spoiled: boolean): Run {
  return inArena({}, async ({ folder, defer }) => {
    const server = await createOllama(join(folder, 'ollama'));
    defer(server.kill);
    await server.start();

    const ollama = new Ollama({ host: server.env.OLLAMA_HOST });
    const figures = { 'prompt tokens': 0, 'seconds reading them': 0 };

    for (const [round, [request]] of (await recordedRounds()).entries()) {
      if (request?.kind !== 'chat') continue;

      const lead = { role: 'system', content: `${spoiled ? round : 0}` };
      const reply = await ollama.chat({
        model: 'smollm2:135m',
        messages: [lead, ...request.messages],
        options: { num_predict: 1, num_ctx: 4096 },
      });
      figures['prompt tokens'] += reply.prompt_eval_count;
      figures['seconds reading them'] += reply.prompt_eval_duration / 1e9;
    }
    return figures;
  });
}
