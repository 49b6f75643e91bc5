import { entriesOf, lengthOf } from '../../../core/values/chain.js';
import { excerpt, storable } from '../../../core/values/text.js';
import type { AgentActed } from '../facts.js';
import { pauseIfDue, spend } from '../language/meter.js';
import { textOf } from '../language/print.js';
import { truthy } from '../language/value.js';
import { WORDS } from '../parsing/file.js';
import { asWord, compute, holds, randomAt, within } from '../playing/compute.js';
import { agentAt, seatsOf, type Stage } from '../playing/stage.js';
import type { AskStep } from '../protocol.js';
import { answerer, type Given } from '../replies/answer.js';
import { withValues, type Agent } from '../state.js';
import { stored } from '../stored-value.js';
import { audienceOf } from './audience.js';
import { allInOrder } from './match.js';

const STEPS_PER_ANSWER = 200;
const LONGEST_ACTION = 80;

/** The ask's name, numbered if the agent has had one of that name in this round. */
function turnOf({ name }: AskStep, { seat }: Agent, { turns }: Stage): string {
  const turn = (turns.get(`${seat} ${name}`) ?? 0) + 1;
  turns.set(`${seat} ${name}`, turn);
  return turn === 1 ? name : `${name}#${turn}`;
}

function factOf(
  step: AskStep,
  me: Agent,
  stage: Stage,
  given: Given,
): Omit<AgentActed, 'step' | 'kept'> {
  const { values, valid, prompt, reply, call } = given;
  // `to` may name an agent that the reply chose.
  const speaker = withValues(
    me,
    step.fields.map(({ name }, at) => [name, values[at]]),
  );
  const isEmpty = values.every((value) => value === undefined || value === '');

  const fields = step.fields.map((field, at) => {
    const value = values[at];
    const heard_by = isEmpty || value === undefined ? [] : audienceOf(field, speaker, stage);
    return {
      name: field.name,
      value: within(field.path, stage, me, () => stored(value ?? null).json),
      heard_by,
    };
  });

  const [first = ''] = values;
  const senders = entriesOf(me.history, me.heardUpTo).map((message) =>
    Number(message.get('agent')),
  );
  within(step.path, stage, me, () => spend(senders.length));

  return {
    type: 'agent.acted',
    round: stage.round,
    agent: me.seat,
    role: me.role,
    action: Number.isSafeInteger(first) ? Number(first) : excerpt(textOf(first), LONGEST_ACTION),
    valid,
    observed: [...new Set(senders)].sort((a, b) => a - b),
    prompt,
    reply: reply === null ? null : storable(reply),
    call,
    messages: lengthOf(me.history),
    fields,
  };
}

/** All are prepared before any is sent, and all have answered before any is heard. */
async function askTogether(step: AskStep, seats: number[], stage: Stage): Promise<void> {
  const agents = seats
    .map((seat) => agentAt(stage, seat))
    .filter((me) => holds(step.when, stage, me));

  const turns = agents.map((me) => {
    within(step.path, stage, me, () =>
      spend(STEPS_PER_ANSWER + 2 * me.values.size + step.fields.length ** 2),
    );
    const name = turnOf(step, me, stage);
    return {
      me,
      name,
      kept: compute(step.keep, stage, me, truthy),
      answer: answerer(step, name, me, stage),
    };
  });
  const facts = await allInOrder(
    turns.map(async ({ me, name, kept, answer }) => ({
      ...factOf(step, me, stage, await answer()),
      step: name,
      kept,
    })),
  );
  for (const fact of facts) stage.ledger.add(fact);
}

export async function ask(step: AskStep, stage: Stage): Promise<void> {
  const seats = seatsOf(step.who, stage);
  const roles = new Set(seats.map((seat) => agentAt(stage, seat).role));
  const scripts = stage.program.protocol.roles.filter(({ name }) => roles.has(name));
  // An answer's event says what the agent had heard.
  await stage.ledger.awaitEarlier(['heard', ...scripts.flatMap(({ reads }) => [...reads])]);

  const order = compute(step.order, stage, undefined, asWord(WORDS.order));
  if (order === 'together') return askTogether(step, seats, stage);

  const inTurn = order === 'shuffled' ? randomAt(step.order.place, stage).shuffle(seats) : seats;
  for (const seat of inTurn) {
    await askTogether(step, [seat], stage);
    await pauseIfDue(stage.meter);
  }
}
