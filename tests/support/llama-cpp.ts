import { join } from 'node:path';
import { z } from 'zod';
import { condaEnvironment } from '../../scripts/stack/conda.js';
import { freePort } from '../../scripts/stack/free-port.js';
import { launch, type Running } from '../../scripts/stack/launch.js';

/** ChatML with tool calls, which SmolLM2's own template lacks. So small a model needs an example of each. */
export const TEMPLATE_WITH_TOOLS = `{%- for tool in tools or [] -%}
{%- for name in ['look', tool.function.name] -%}
{{- '<|im_start|>user\\nCall the tool ' + name + '.<|im_end|>\\n<|im_start|>assistant\\n' -}}
{{- '<tool_call>\\n{"name": "' + name + '", "arguments": {}}\\n</tool_call><|im_end|>\\n' -}}
{%- endfor -%}
{%- endfor -%}
{%- for message in messages -%}
{{- '<|im_start|>' + message.role + '\\n' + (message.content or '') -}}
{%- for call in message.tool_calls or [] -%}
{{- '<tool_call>\\n{"name": "' + call.function.name + '", "arguments": ' + (call.function.arguments | tojson) + '}\\n</tool_call>' -}}
{%- endfor -%}
{{- '<|im_end|>\\n' -}}
{%- endfor -%}
{%- if add_generation_prompt -%}{{- '<|im_start|>assistant\\n' -}}{%- endif -%}`;

/** The GGUF file that Ollama made of one of its models. */
export async function weightsOf(ollama: string, model: string): Promise<string> {
  const response = await fetch(`${ollama}/api/show`, {
    method: 'POST',
    body: JSON.stringify({ model }),
  });
  const { modelfile } = z.object({ modelfile: z.string() }).parse(await response.json());
  return /^FROM (.+)$/m.exec(modelfile)?.[1] ?? model;
}

/** llama.cpp's server on the CPU, with a model of the Ollama on this machine. */
export async function startLlamaCpp(
  { ollama, model, log }: { ollama: string; model: string; log: string },
  flags: string[] = [],
): Promise<Running & { url: string }> {
  const program = join(await condaEnvironment('test-tools'), 'bin', 'llama-server');
  const port = await freePort();

  const running = await launch({
    name: 'llama.cpp',
    command: [
      program,
      ...['--model', await weightsOf(ollama, model), '--alias', model],
      ...['--host', '127.0.0.1', '--port', `${port}`, '--threads', '1', '--poll', '0', ...flags],
    ],
    // Threads that wait by spinning crawl when other suites have the cores.
    env: { ...process.env, OMP_NUM_THREADS: '1', MKL_NUM_THREADS: '1' },
    log,
    isReady: (output) => output.includes('server is listening'),
  });
  return { ...running, url: `http://127.0.0.1:${port}/v1` };
}
