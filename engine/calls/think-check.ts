// A trace under `think: false` means that the server ignores the switch, or only that the model slipped.
// Either way the reply is of another condition, so it is set aside, and the call is drawn again. A slip
// comes again with its seed, so each draw has its own. Only a replica that does nothing else is to blame.
import { ModelFault } from '../../adapters/models/fault.js';
import { isGreedy, type Call, type Reply, type Request } from '../../core/calls/call.js';
import { firstTraceTag } from '../../core/replies/thinking.js';
import { samplingSeed } from '../../core/values/random.js';
import { excerpt } from '../../core/values/text.js';
import { traceOf } from './obedience.js';
import type { Slot } from './slots.js';

const MOST_DRAWS = 5;
const MOST_IN_A_ROW = 10;

const CURE =
  'Start the server with a chat template that can turn thinking off, and resume. For a model that cannot stop, give think a level or leave it out, under a new name.';

export function hasUnwantedTrace(request: Request, reply: Reply): boolean {
  if (request.kind !== 'chat' || request.think !== false || !traceOf(reply)) return false;

  // Reasoning in tags that the prompt asks for says nothing of the server's switch.
  const tag = firstTraceTag(reply.text);
  if (reply.thinking || !tag) return true;
  return !request.messages.some(
    ({ role, content }) => role !== 'assistant' && content.includes(tag),
  );
}

/** What is sent for a call's draw, counted from 1. The reply is stored under the call's own hash. */
export function drawOf(call: Call, draw: number): Call {
  return draw === 1 ? call : { ...call, seed: samplingSeed(call.seed, draw) };
}

/** Gives nothing for a reply that stands. A fault that is `passing` asks for the next draw. */
export type ThinkCheck = (
  request: Request,
  draw: number,
  replica: Pick<Slot, 'url' | 'host'>,
  reply: Reply,
) => ModelFault | undefined;

/** One worker's, for one sweep. */
export function createThinkCheck(): ThinkCheck {
  /** By replica and model. */
  const inARow = new Map<string, number>();

  return (request, draw, { url, host }, reply) => {
    if (request.kind !== 'chat' || request.think !== false) return undefined;

    const key = `${url} ${request.model}`;
    if (!hasUnwantedTrace(request, reply)) return void inARow.delete(key);

    // A prompt that always slips says no more of the server with each draw.
    const count = (inARow.get(key) ?? 0) + Number(draw === 1);
    inARow.set(key, count % MOST_IN_A_ROW);

    const fault = (kind: ModelFault['kind'], where: string, cure: string): ModelFault => {
      const cause = `${request.model} thinks although it has think: false, ${where} at ${host}: ${excerpt(traceOf(reply), 100)}`;
      return new ModelFault(kind, { code: 'think_ignored', cause, cure });
    };
    if (count === MOST_IN_A_ROW) return fault('lasting', `in ${count} calls in a row`, CURE);

    const isLast = draw === MOST_DRAWS || isGreedy(request);
    const cure = `${CURE} If it thinks only here, give up on the episode: a resume makes the same draws, and at temperature 0 there is just one.`;
    return fault(isLast ? 'episode' : 'passing', 'in every draw of one call', cure);
  };
}
