import { z } from 'zod';
import { canonical } from '../values/hash.js';
import type { Row } from '../values/table.js';
import { excerpt } from '../values/text.js';

export const ARMS = ['control', 'treated'] as const;

const values = z.record(z.string(), z.unknown());

/** What one fork does to the episodes of one of its cells. */
export const treatmentSchema = z.object({
  sweep: z.string().describe('The sweep that was forked.'),
  round: z.int().describe('The round of the fork.'),
  resampled: z.int().describe('The first round in which sampling starts anew.'),
  arm: z.enum(ARMS).nullable().describe('Null in a fork from every round, which treats nothing.'),
  reply: z
    .object({ agent: z.int(), purpose: z.string(), text: z.string() })
    .optional()
    .describe("Stands in for the model's reply in that round."),
  params: values.optional().describe('The parameters that change from that round on.'),
  variables: values.optional().describe('The variables that are set as that round starts.'),
});
export type Treatment = z.infer<typeof treatmentSchema>;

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

/** `arm` or `from_round`, and those of the forks before it as `parent_arm` and so on. */
export function forkLabels(fork: CellFork | undefined): Row {
  const entries = (fork?.treatments ?? []).toReversed().map(({ arm, round }, depth) => {
    const prefix = 'parent_'.repeat(depth);
    return arm === null ? [prefix + FROM_ROUND, round] : [prefix + ARM, arm];
  });
  return Object.fromEntries(entries);
}

/** How many of a parent's rounds a branch takes over as they are. */
export function inheritedRounds({ reply, round, resampled }: Treatment): number {
  return (reply ? round : resampled) - 1;
}

/** What was done, as a clause: `links is set to 0 from round 10 on`. */
export function treatmentText({ round, reply, params = {}, variables = {} }: Treatment): string {
  if (reply) {
    const text = `“${excerpt(reply.text, 200)}”`;
    return `the reply of agent ${reply.agent} (${reply.purpose}) in round ${round} is forced to be ${text}, which no model wrote`;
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
