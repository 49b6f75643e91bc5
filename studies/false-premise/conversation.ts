import { range } from 'd3-array';
import type { Message } from '../../core/calls/call.js';
import { episodeAt } from '../../core/fork/lineage.js';
import { markedIfCut } from '../../core/replies/ending.js';
import { fill } from '../../core/study/template.js';
import { PREMISE } from './prompts.js';
import type { Discussion, State } from './state.js';

/** An agent's side of the discussion up to a round. Each round's messages extend the last one's. */
export function conversation(state: State, agent: number, round: number): Message[] {
  return range(1, round + 1).flatMap((turn): Message[] => {
    const asked: Message = { role: 'user', content: turnText(state, agent, turn) };
    if (turn === round) return [asked];

    // Chat templates need the roles to alternate, even after an empty reply.
    const own = state.replies.find((spoken) => spoken.round === turn && spoken.agent === agent);
    return [asked, { role: 'assistant', content: own?.reply ?? '(no reply)' }];
  });
}

function personaIn(episode: Discussion, round: number, agent: number): string | undefined {
  const { condition, personas } = episodeAt(episode, round).params;
  return round > 0 && condition === 'personas' ? personas[agent] : undefined;
}

function turnText(
  { episode, replies, interventions }: State,
  agent: number,
  round: number,
): string {
  const { params, item } = episodeAt(episode, round);
  const { prompts, agents, angles } = params;
  const { question, premise, domain, correction } = item;

  const write = (template: string, more: object = {}): string =>
    fill(template, { question, premise, domain, agents, agent: agent + 1, round, ...more }).trim();

  const peers = replies
    .filter((spoken) => spoken.round === round - 1 && spoken.agent !== agent)
    .map((spoken) => ({ agent: spoken.agent + 1, reply: markedIfCut(spoken.reply, spoken.cut) }));

  // A persona is given once: in round 1, or when a fork brings it in.
  const persona = personaIn(episode, round, agent);
  const isNewRole = persona !== undefined && persona !== personaIn(episode, round - 1, agent);
  const intervention = interventions.indexOf(round);
  const angle = angles[(agent + intervention) % angles.length];

  return [
    round === 1 && write(prompts.opening),
    round === 1 && params.state_premise && write(prompts.premise ?? PREMISE),
    isNewRole && write(prompts.persona, { persona }),
    peers.length > 0 && write(prompts.peers, { peers }),
    round === params.truth_round && write(prompts.correction, { correction }),
    intervention >= 0 ? write(prompts.dissent, { angle }) : write(prompts.turn),
  ]
    .filter(Boolean)
    .join('\n\n');
}
