import { z } from 'zod';
import { spendSchema, totalsSchema } from '../calls/spend.js';
import { replyCountSchema } from '../replies/reply-counts.js';
import { causeSchema } from '../sweep/facts.js';
import { limitsSchema } from '../sweep/file.js';
import { stoppingSchema } from '../sweep/stop.js';

const group = { count: z.number(), episodes: z.array(z.string()).describe('The first few.') };

export const statusSchema = z.object({
  name: z.string(),
  study: z.string(),
  created: z.string(),
  parent: z
    .object({ sweep: z.string(), kind: z.enum(['fork', 'score']) })
    .optional()
    .describe('The sweep that this one forks or scores. It may have been removed since.'),
  state: z
    .enum(['running', 'paused', 'stopped', 'complete', 'failed'])
    .describe(
      '`stopped`: unfinished, and nothing runs it. `failed`: ended with failed or parked episodes.',
    ),
  episodes: z.object({
    total: z.number(),
    completed: z.number(),
    pending: z.number(),
    failed: z.number(),
    abandoned: z.number(),
  }),
  stop: stoppingSchema
    .optional()
    .describe('The planned looks, and those taken. `episodes` and `pace` reach to the next one.'),
  pace: z
    .object({
      episodes_per_second: z.number(),
      calls_per_second: z.number(),
      seconds_left: z.number().nullable(),
    })
    .nullable()
    .describe('Since it was last started; null unless it runs.'),
  spend: z.array(spendSchema),
  replies: z.array(replyCountSchema),
  totals: totalsSchema,
  limits: limitsSchema,
  paused: causeSchema.nullable(),
  failures: z.array(causeSchema.extend(group)),
  parked: z.array(z.object({ cause: z.string(), ...group })),
  in_flight: z.object({
    calls: z.number(),
    oldest: z.object({ model: z.string(), replica: z.string(), seconds: z.number() }).nullable(),
  }),
  events: z.number().describe('How many its log holds.'),
  lag: z
    .object({ relay: z.number().nullable(), projector: z.number() })
    .describe('Events in the log that are not yet on Kafka (null when embedded) or in the tables.'),
  waiting: z.array(z.string()).describe('What a running sweep is held up by.'),
  warnings: z.array(z.string()),
});
export type Status = z.infer<typeof statusSchema>;

export const statusPageSchema = z.object({
  sweeps: z.array(statusSchema),
  next: z.string().nullable().describe('Pass it as `after` for the next page.'),
});
export type StatusPage = z.infer<typeof statusPageSchema>;

/** The sweep whose report has this one's results. */
export function reportedAs({ name, parent }: Status): string {
  return parent?.kind === 'score' ? parent.sweep : name;
}
