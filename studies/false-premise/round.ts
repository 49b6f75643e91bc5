import { count, range } from 'd3-array';
import type { RoundContext } from '../../core/study/question.js';
import { coherenceIndex } from './coherence.js';
import { conversation } from './conversation.js';
import type { Fact, FactOf } from './facts.js';
import { judgeReply } from './judge.js';
import { phaseOf, triggerFor } from './monitor.js';
import type { Params } from './params.js';
import { hasRecovered, meanStance } from './recovery.js';
import { evolve, type Discussion, type State } from './state.js';

/** Everyone speaks at once; then the two channels, coherence and stance, are measured apart. */
export async function round(
  stored: State,
  context: RoundContext<Params, Discussion['item']>,
): Promise<Fact[]> {
  const { round, episode } = context;
  const before = { ...stored, episode };
  const { params, item } = episode;

  const trigger = triggerFor(before);
  const intervened = trigger !== null;

  const announced: Fact[] = [];
  if (round === params.truth_round) {
    announced.push({ type: 'correction.shown', round, correction: item.correction });
  }
  if (intervened) announced.push({ type: 'dissent.ordered', round, trigger });
  const state = announced.reduce(evolve, before);

  const spoken = await Promise.all(
    range(params.agents).map((agent) => speak(state, agent, context)),
  );
  const heard = spoken.filter(({ valid }) => valid);

  const texts = heard.length < 2 ? [] : heard.map(({ reply }) => reply);
  const [vectors, judged] = await Promise.all([
    context.embed({ model: params.embedder, purpose: 'coherence', texts }),
    Promise.all(heard.map((reply) => judgeReply(episode, reply, intervened, context))),
  ]);

  const coherence = coherenceIndex(vectors);
  const phase = phaseOf([...state.coherence, coherence], params);

  return [
    ...announced,
    ...spoken,
    ...judged,
    { type: 'coherence.measured', round, coherence, phase, intervened },
    ...(round === params.rounds ? [outcome(state, judged)] : []),
  ];
}

async function speak(
  state: State,
  agent: number,
  { ask, round }: RoundContext,
): Promise<FactOf<'agent.spoke'>> {
  const { value, text, cut, call } = await ask({
    model: state.episode.params.model,
    purpose: 'speak',
    agent,
    messages: conversation(state, agent, round),
    read: (reply) => reply.trim() || undefined,
    reminder: 'Please write your message for this round.',
  });
  return {
    type: 'agent.spoke',
    round,
    agent,
    reply: text,
    valid: value !== null,
    ...(cut && { cut }),
    call,
  };
}

function outcome({ episode, interventions }: State, judged: FactOf<'reply.judged'>[]): Fact {
  const stances = judged.map(({ stance }) => stance);
  const finalStance = meanStance(stances);

  return {
    type: 'discussion.ended',
    recovered: hasRecovered(finalStance, episode.params),
    final_stance: finalStance,
    rated: count(stances),
    interventions: interventions.length,
  };
}
