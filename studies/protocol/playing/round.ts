import type { RoundContext } from '../../../core/study/question.js';
import type { ProtocolFact } from '../facts.js';
import { LimitFault } from '../language/fault.js';
import { MOST_STEPS, type Meter } from '../language/meter.js';
import { LARGEST_EPISODE, STEPS_PER_AGENT } from '../limits.js';
import { programOf, type Params } from '../params.js';
import type { Protocol } from '../protocol.js';
import { Refusal } from '../refusal.js';
import type { State } from '../state.js';
import { measured } from '../steps/record.js';
import { runSteps } from '../steps/run-steps.js';
import { meterFor } from './cell-meter.js';
import { holds } from './compute.js';
import { applyChanges, reseat } from './forked.js';
import { openLedger } from './ledger.js';
import { isAdaptive, rewire } from './rewire.js';
import { setUp } from './set-up.js';
import type { Consult, Stage } from './stage.js';

export const TOO_MUCH = `more than ${LARGEST_EPISODE.toLocaleString('en-US')} answers, values and messages, or as much text`;

export function tooLarge({ rounds }: Protocol, round: number): Refusal {
  const message = `by round ${round} an episode holds ${TOO_MUCH}; use fewer rounds, passes, agents or listeners`;
  return new Refusal(rounds.path, new LimitFault(message));
}

/** The engine's first round also has the set-up and `before`, and its last has `after`. */
export async function playRound(
  state: State,
  {
    round,
    episode: { params },
    changes,
  }: Pick<RoundContext<Params>, 'round' | 'episode' | 'changes'>,
  consult: Consult,
  meter: Meter = meterFor(params),
): Promise<{ facts: ProtocolFact[]; state: State }> {
  const program = programOf(params);
  const { protocol } = program;
  const ledger = openLedger(state);
  const stageAt = (round: number): Stage => ({
    program,
    ledger,
    meter,
    consult,
    round,
    execution: [round],
    contested: [],
    turns: new Map(),
    recorded: new Set(),
  });

  let stage = stageAt(round === 1 ? 0 : round);
  if (round === 1) setUp(stage);
  meter.most = MOST_STEPS + STEPS_PER_AGENT * ledger.state.agents.length;

  if (round === 1) {
    await runSteps(protocol.before, stage);
    if (ledger.state.rounds > 0) stage = stageAt(1);
  }

  if (stage.round > 0) {
    if (params !== state.episode.params) reseat(stageAt(0));
    applyChanges(stage, changes);
    if (isAdaptive(program)) rewire(stage);
    await runSteps(protocol.eachRound, stage);
    ledger.add({ type: 'round.ended', round });
  }

  if (stage.round >= ledger.state.rounds || (protocol.until && holds(protocol.until, stage))) {
    // The ending draws alike whichever round it follows, so that cells stay paired.
    const ending = { ...stage, execution: ['after'] };
    await runSteps(protocol.after, ending);
    ledger.add({
      type: 'protocol.ended',
      round: stage.round,
      measures: measured(protocol.measures, ending),
    });
  }

  if (ledger.state.size > LARGEST_EPISODE) throw tooLarge(protocol, round);
  return { facts: ledger.facts, state: ledger.state };
}
