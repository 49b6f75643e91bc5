import { z } from 'zod';
import { canonical } from '../values/hash.js';
import type { Row } from '../values/table.js';
import { excerpt } from '../values/text.js';
import { agentText, ALL, seatOrName, type SeatOrName } from './agents.js';

export const ARMS = ['control', 'treated'] as const;

const values = z.record(z.string(), z.unknown());

/** What one fork does to the episodes of one of its cells. */
export const treatmentSchema = z.object({
  sweep: z.string().describe('The sweep that was forked.'),
  round: z.int().describe('The round of the fork.'),
  resampled: z.int().describe('The first round in which everything is sampled anew.'),
  arm: z.enum(ARMS).nullable().describe('Null in a fork from every round, which treats nothing.'),
  reply: z
    .object({ agent: z.int(), purpose: z.string(), text: z.string() })
    .optional()
    .describe("Stands in for the model's reply in that round."),
  params: values.optional().describe('The parameters that change from that round on.'),
  variables: values.optional().describe('The variables that are set as that round starts.'),
  forget: z
    .array(seatOrName)
    .optional()
    .describe('Who loses its memory as that round starts: seats, names, or `all`.'),
  seat: z
    .object({ agent: seatOrName, model: values })
    .optional()
    .describe('The model that plays this agent from that round on.'),
});
export type Treatment = z.infer<typeof treatmentSchema>;

/** What sets the treated arm apart. */
export type Change = Pick<Treatment, 'reply' | 'params' | 'variables' | 'forget' | 'seat'>;

/** A forked cell keeps its parent's parameters, which are those of the past. */
export const cellForkSchema = z.object({
  cell: z.string().describe("The parents' cell."),
  treatments: z.array(treatmentSchema).describe("This fork's is the last, after its parents' own."),
});
export type CellFork = z.infer<typeof cellForkSchema>;

/** The axis of a fork that treats, and that of a fork from every round. */
export const ARM = 'arm';
export const FROM_ROUND = 'from_round';

export function treatmentOf(cell: { fork?: CellFork | undefined }): Treatment | undefined {
  return cell.fork?.treatments.at(-1);
}

/** The same treatment, with any reply that it forces put at this purpose. */
export function forcing<T extends Change>(change: T, purpose: string | null | undefined): T {
  return change.reply && purpose ? { ...change, reply: { ...change.reply, purpose } } : change;
}

/** `arm` or `from_round`, and those of the forks before it as `parent_arm` and so on. */
export function forkLabels(fork: CellFork | undefined): Row {
  const entries = (fork?.treatments ?? []).toReversed().map(({ arm, round }, depth) => {
    const prefix = 'parent_'.repeat(depth);
    return arm === null ? [prefix + FROM_ROUND, round] : [prefix + ARM, arm];
  });
  return Object.fromEntries(entries);
}

/** How many of a parent's rounds a branch takes over as they are. */
export function inheritedRounds({ round }: Treatment): number {
  return round - 1;
}

function forgettingText(agents: SeatOrName[]): string {
  if (agents.includes(ALL)) return 'every agent loses its memory';

  const who = excerpt(new Intl.ListFormat('en-GB').format(agents.map(agentText)), 200);
  return `${who} ${agents.length === 1 ? 'loses its' : 'lose their'} memory`;
}

function modelText({ name, ...settings }: Record<string, unknown>): string {
  const told = Object.entries(settings)
    .filter(([key, value]) => key !== 'server_defaults' || value)
    .map(([key, value]) => `${key}: ${canonical(value)}`)
    .sort();
  return `${name} (${excerpt(told.join(', '), 200)})`;
}

/** A treatment as it is told, in which any agent may go by its name. */
export type ToldTreatment = Omit<Treatment, 'reply'> & {
  reply?: { agent: SeatOrName; purpose: string; text: string } | undefined;
};

/** What was done, as a clause: `links is set to 0 from round 10 on`. */
export function treatmentText(treatment: ToldTreatment): string {
  const { round, reply, forget, seat, params = {}, variables = {} } = treatment;
  if (forget) return `${forgettingText(forget)} as round ${round} starts`;
  if (seat) {
    return `${modelText(seat.model)} takes the seat of ${agentText(seat.agent)} from round ${round} on`;
  }
  if (reply) {
    const text = `“${excerpt(reply.text, 200)}”`;
    return `the reply of ${agentText(reply.agent)} (${reply.purpose}) in round ${round} is forced to be ${text}, which no model wrote`;
  }

  const set = (entries: Record<string, unknown>, when: string): string[] =>
    Object.entries(entries).map(
      ([name, value]) => `${name} is set to ${excerpt(canonical(value), 200)} ${when}`,
    );
  const changes = [
    ...set(params, `from round ${round} on`),
    ...set(variables, `as round ${round} starts`),
  ];
  return changes.join(', and ') || 'nothing is changed';
}

/** From where the branches are their own. `preceding` is the parent's entry for this fork. */
export function samplingText(
  { resampled }: Treatment,
  preceding: string[] | null | undefined,
): string {
  return `Sampling starts anew ${preceding ? 'after the turn that is forced' : `in round ${resampled}`}`;
}
