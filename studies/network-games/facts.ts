import { z } from 'zod';

const round = z.int().describe('From 1.');

export const facts = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('game.started'),
    hidden: z
      .record(z.string(), z.union([z.number(), z.array(z.number())]))
      .describe("What no agent is told, such as the target or the arms' means."),
    network: z
      .object({
        link_count: z.int(),
        spectral_gap: z.number(),
        modularity: z.number().nullable(),
        degree_spread: z.number().describe('The SD of how many agents observe each agent.'),
        concentration: z.number().nullable().describe('The Herfindahl index of the same counts.'),
      })
      .describe("The episode's fullest network. Under a manager, the random one that it replaces."),
  }),

  z.object({
    type: z.literal('links.chosen'),
    round,
    observed: z
      .array(z.array(z.int()))
      .describe('For each agent, those whose last action it sees.'),
    link_count: z.int().describe('The links that the manager puts in force in this round.'),
    left: z.int().describe('The link-rounds that it has left after this round.'),
    valid: z.boolean().describe('False when no reply could be read, and the links are random.'),
    reply: z.string().nullable().describe('Null when no model was asked.'),
    call: z.string().nullable(),
  }),

  z.object({
    type: z.literal('agent.acted'),
    round,
    agent: z.int().describe('From 0.'),
    action: z.union([z.int(), z.string()]),
    payoff: z.number().describe("Only in a game. The 0 in a protocol's stored event is no payoff."),
    valid: z
      .boolean()
      .describe('False when no reply could be read, and the last action was repeated.'),
    observed: z.array(z.int()).describe('The agents whose last action it saw before acting.'),
    reply: z.string().nullable().describe('Null for a baseline agent.'),
    call: z.string().nullable().describe("The request's hash. Null for a baseline agent."),
  }),

  z.object({
    type: z.literal('round.settled'),
    round,
    summary: z.object({ text: z.string(), value: z.number() }).describe('The anonymous news.'),
    link_count: z.int().describe('The links in force in this round.'),
    welfare: z.number().describe("The sum of this round's payoffs."),
    discounted_welfare: z.number().describe('The sum so far of discount^(round − 1) × welfare.'),
  }),

  z.object({
    type: z.literal('game.ended'),
    discounted_welfare: z.number(),
    total_welfare: z.number().describe('The sum of all payoffs, undiscounted.'),
  }),
]);

export type GameFact = z.infer<typeof facts>;
export type AgentActed = Extract<GameFact, { type: 'agent.acted' }>;
export type LinksChosen = Extract<GameFact, { type: 'links.chosen' }>;
export type RoundSettled = Extract<GameFact, { type: 'round.settled' }>;
