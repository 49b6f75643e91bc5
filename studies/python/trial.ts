// One episode on made-up replies. It calls no model and no recorded function.
import type { Call, ChatRequest, Reply } from '../../core/calls/call.js';
import { handlerOf } from '../../core/calls/kinds.js';
import { madeUpText } from '../../core/calls/made-up-reply.js';
import { scripted } from '../../core/episode/rehearse.js';
import { openRound, type Replier } from '../../core/episode/round-context.js';
import { MAX_ROUNDS } from '../../core/episode/round.js';
import { InputError } from '../../core/input/errors.js';
import type { Hosts } from '../../core/python/hosts.js';
import { StudyFault } from '../../core/study/fault.js';
import { randomFrom } from '../../core/values/random.js';
import { counted } from '../../core/values/text.js';
import type { PythonFact } from './facts.js';
import type { PythonEpisode } from './params.js';
import { playSteps } from './play.js';

/** In a `calling` trial, each ask with tools calls one of them before it answers. */
export type Manner = 'answering' | 'calling';

export interface Trial {
  facts: PythonFact[];
  /** By step, the requests that went out together, without re-asks. */
  steps: ChatRequest[][];
  /** Why it did not come to the episode's end. */
  stop?: StudyFault | InputError;
}

function madeUp({ request, hash }: Call, manner: Manner): Reply {
  const reply = scripted(handlerOf(request).madeUp(hash));
  if (request.kind !== 'chat' || request.schema) return reply;

  const { messages, tools = [] } = request;
  const last = messages.at(-1);
  if (manner === 'answering' || tools.length === 0 || last?.role === 'tool') return reply;

  const { name, parameters } = randomFrom(hash).pick(tools);
  const calls = [{ id: 'call_1', name, arguments: madeUpText(parameters, hash) }];
  return { ...reply, text: '', calls };
}

export async function trial(
  hosts: Hosts,
  episode: PythonEpisode,
  manner: Manner,
  mostCalls: number,
): Promise<Trial> {
  const played: Trial = { facts: [], steps: [] };
  const speakers = new Set<string>();
  let calls = 0;

  const counting: Hosts = {
    send(message) {
      if (message.op === 'step') played.steps.push([]);
      return hosts.send(message);
    },
  };
  const replier: Replier = async (call) => {
    const isFirst = speakers.size < speakers.add(call.speaker).size;
    if (call.request.kind === 'chat' && isFirst) played.steps.at(-1)?.push(call.request);
    if (++calls <= mostCalls) return madeUp(call, manner);

    throw new StudyFault('episode', {
      code: 'long',
      cause: `it had made ${counted(mostCalls, 'call')}`,
      cure: '',
    });
  };

  let trail: string | undefined;
  for (let round = 1; played.facts.at(-2)?.type !== 'episode.returned'; round++) {
    const facts: PythonFact[] = [];
    speakers.clear();
    try {
      if (round > MAX_ROUNDS)
        throw new InputError(`the episode does not end within ${counted(MAX_ROUNDS, 'round')}`);
      ({ trail } = await playSteps(counting, {
        context: openRound({ episode, round }, replier, []),
        trail,
        facts,
      }));
    } catch (error) {
      const isOwn =
        error instanceof InputError || (error instanceof StudyFault && error.kind === 'episode');
      if (!isOwn) throw error;
      played.stop = error;
    }
    for (const fact of facts) played.facts.push(fact);
    if (played.stop) break;
  }
  return played;
}
