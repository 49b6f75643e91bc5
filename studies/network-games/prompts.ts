import { z } from 'zod';
import { templateParam } from '../../core/study/template.js';

const INTRO = `You are one of {{agents}} agents in a game of {{rounds}} rounds. In each round all agents choose at the same time, and cannot send messages.

{{rules}}

Your goal is the highest total payoff for yourself. After a round you may be shown what some other agents chose in it, but never their payoffs.

In each round, reply with only this JSON: {{format}}

You are agent {{agent}}.`;

const ASK = 'Round {{round}}. What is your action?';

const OUTCOME =
  'Your action was {{action}}.{{#payoff}} Your payoff was {{payoff}}.{{/payoff}}{{#summary}} {{summary}}{{/summary}}{{#observed}} Agent {{peer}} chose {{peer_action}}.{{/observed}}';

const REMINDER = 'That reply had no single allowed action. Reply with only this JSON: {{format}}';

const COMMON = ['agents', 'rounds', 'rules', 'format', 'agent'];
const SEEN = ['action', 'payoff', 'summary', 'observed', 'peer', 'peer_action'];

/** A prompt is `intro`, then `ask` and `outcome` for every past round, then `ask` again. */
export const promptsSchema = z
  .strictObject({
    intro: templateParam(INTRO, COMMON),
    ask: templateParam(ASK, [...COMMON, 'round']),
    outcome: templateParam(OUTCOME, [...COMMON, 'round', ...SEEN]),
    reminder: templateParam(REMINDER, COMMON),
  })
  .prefault({});
