// A server may drop a request's tools without a word, as llama.cpp does when a model's template has
// none, or leave the model's call in the text. Either would give a sweep in which nobody used a tool.
import { ModelFault, TOOLS_CURE } from '../../adapters/models/fault.js';
import type { Call, ChatRequest, Message, Reply, Request } from '../../core/calls/call.js';
import type { EndpointConfig } from '../../core/calls/endpoint.js';
import { holdsCall, type Tool } from '../../core/calls/tools.js';
import { ABANDONED } from '../../core/replies/ending.js';
import { withoutThinking } from '../../core/replies/thinking.js';
import { excerpt } from '../../core/values/text.js';
import { sharedProbes, type Finding, type SendProbe } from './probes.js';

/** So long that the prompt's count of tokens shows whether the model was given it. */
const PROBE_TOOL: Tool = {
  name: 'ping',
  description: `Checks that tools work. ${'It takes nothing and it changes nothing. '.repeat(100)}`,
  parameters: { type: 'object', properties: {} },
};
const PROBE_PROMPT = 'Call the tool ping.';
const FEWEST_TOKENS_WITH_IT = 600;

export interface ToolCheck {
  /** Probes a replica before its first call with tools. */
  faultOf(call: Call, url: string, send: SendProbe): Finding;
  /** Throws a ModelFault if a reply holds a call that the server did not parse. */
  expectParsed(request: Request, url: string, reply: Reply): void;
}

const toolsOf = (request: Request): Tool[] => ('tools' in request && request.tools) || [];

export function createToolCheck({ api }: EndpointConfig): ToolCheck {
  // Ollama's own API refuses a model whose calls it cannot parse.
  const isTrusted = api === 'ollama';
  const shared = sharedProbes();
  const parsing = new Set<string>();

  async function probe(request: ChatRequest, send: SendProbe): Finding {
    const messages: Message[] = [{ role: 'user', content: PROBE_PROMPT }];
    // Claude refuses a cap below its budget for thinking.
    const max_tokens = api === 'anthropic' && request.think ? request.max_tokens : 64;
    const reply = await send({
      ...request,
      max_tokens,
      schema: null,
      tools: [PROBE_TOOL],
      messages,
    });

    if (reply instanceof ModelFault) return reply;
    if (reply.calls || (reply.input_tokens ?? 0) >= FEWEST_TOKENS_WITH_IT) return undefined;
    // A server that failed to parse a call was looking for one.
    if (reply.finish === ABANDONED) return undefined;
    return new ModelFault('lasting', {
      code: 'tools_dropped',
      cause:
        `the server does not pass tools on to ${request.model}, so no agent could use one. Sent "${PROBE_PROMPT}" with a long tool, ` +
        `it made no call and counted ${reply.input_tokens ?? 'no'} input tokens, where the tool alone takes over ${FEWEST_TOKENS_WITH_IT}`,
      cure: TOOLS_CURE,
    });
  }

  return {
    async faultOf({ request }, url, send) {
      if (isTrusted || request.kind !== 'chat' || !request.tools) return undefined;
      return shared(`${url} ${request.model}`, () => probe(request, send));
    },

    expectParsed(request, url, { calls, text }) {
      const [key, tools] = [`${url} ${request.model}`, toolsOf(request)];
      if (calls) parsing.add(key);
      // Where other calls are parsed, it is the model that slipped, and its reply is only unreadable.
      if (tools.length === 0 || isTrusted || parsing.has(key)) return;
      if (!holdsCall(withoutThinking(text), tools)) return;

      throw new ModelFault('lasting', {
        code: 'tool_call_unparsed',
        cause: `the server left a tool call of ${request.model} in the text: ${excerpt(withoutThinking(text), 200)}`,
        cure: TOOLS_CURE,
      });
    },
  };
}
