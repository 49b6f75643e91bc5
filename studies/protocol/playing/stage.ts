import type { Answer, Question } from '../../../core/study/question.js';
import type { Label } from '../../../core/values/random.js';
import type { Meter } from '../language/meter.js';
import type { Program } from '../params.js';
import type { Entry, Readings, Step } from '../protocol.js';
import type { Agent } from '../state.js';
import type { Ledger } from './ledger.js';

/** Who answers: the engine, or a rehearsal, which makes replies up from the entries. */
export type Consult = (
  question: Question<Readings>,
  entries: Entry[],
  role: string,
) => Promise<Answer<Readings>>;

/** Where in an episode a step is played. */
export interface Stage {
  program: Program;
  ledger: Ledger;
  meter: Meter;
  consult: Consult;
  /** The value of `round`. */
  round: number;
  /** Tells the executions of one place apart: the round, and the pass of each repeat around it. */
  execution: Label[];
  /** Inside a match: the seats of the group, and its number in each match around it. */
  group?: { seats: number[]; numbers: number[] };
  /** The names that the matches around it may change. */
  contested: string[];
  /** How often each agent has had an ask of each name in this round. */
  turns: Map<string, number>;
  /** The steps that have recorded in this round. */
  recorded: Set<Step>;
}

export function agentAt({ ledger }: Stage, seat: number): Agent {
  const agent = ledger.state.agents[seat];
  if (!agent) throw new Error(`there is no seat ${seat}`);
  return agent;
}

/** Those that `ask` or `for` means. Inside a match, they are of the group. */
export function seatsOf(who: string, stage: Stage): number[] {
  const { group, ledger } = stage;
  if (group && who === 'group') return group.seats;

  const seats =
    group?.seats.toSorted((a, b) => a - b) ?? ledger.state.agents.map(({ seat }) => seat);
  return seats.filter((seat) => who === 'all' || agentAt(stage, seat).role === who);
}

export type RunSteps = (steps: Step[], stage: Stage) => Promise<void>;
