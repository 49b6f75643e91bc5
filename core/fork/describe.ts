import type { Fact } from '../events/fact.js';
import type { Study } from '../study/study.js';
import type { SeatOrName } from './agents.js';
import { treatmentText, type Treatment } from './treatment.js';

export type Describe = (treatment: Treatment) => string;

/** Tells a treatment with the names that a replay gives its agents. Some show only in an episode's `facts`. */
export function describer(study: Study, facts: Fact[] = []): Describe {
  function named(agent: SeatOrName): SeatOrName {
    if (typeof agent === 'string') return agent;
    // A protocol's replay shows seats, though a fork may name an agent by its role.
    const name = study.code && study.agentsIn?.(facts)[agent]?.name;
    return study.agentName?.(agent) ?? name ?? agent;
  }

  return ({ reply, seat, forget, ...rest }) =>
    treatmentText({
      ...rest,
      reply: reply && { ...reply, agent: named(reply.agent) },
      seat: seat && { ...seat, agent: named(seat.agent) },
      forget: forget?.map(named),
    });
}
