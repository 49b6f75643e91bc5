import { z } from 'zod';
import { spendSchema } from '../calls/spend.js';
import { fileNoteSchema } from '../items/data-file.js';
import { foreseenSchema, primarySchema } from '../sweep/primary.js';
import { stoppingSchema } from '../sweep/stop.js';
import { analysisSchema } from './analysis.js';

/** How a sweep came about. Times are ISO 8601, in UTC. */
const historySchema = z.object({
  sweep: z.string(),
  dates: z.object({ first: z.string(), last: z.string() }).nullable(),
  primary: primarySchema.nullable(),
  stop: stoppingSchema.optional(),
  /** Earlier sweeps that held some of its results when the primary was named. */
  foreseen: z.array(foreseenSchema),
  reuse: z.array(z.string()),
  /** Empty for a sweep that was stored before these were noted. */
  files: z.array(fileNoteSchema),
  /** What was added after episodes had been played, and so perhaps in the light of their results. */
  additions: z.array(
    z.object({
      time: z.string(),
      seeds: z.array(z.number()),
      cells: z.number(),
      items: z.number(),
    }),
  ),
});
export type History = z.infer<typeof historySchema>;

/** All that a report shows: a study's analysis, and what a methods section needs. */
export const reportSchema = analysisSchema.extend({
  /** Sentences on what size of effect the report could have found. */
  sensitivity: z.array(z.string()),
  sweep: z.string(),
  study: z.object({
    name: z.string(),
    title: z.string(),
    version: z.number(),
    paper: z.string().optional(),
  }),
  methods: z.object({
    /** Every parameter with its distinct values: more than one for an axis. Prompts are `prompts`. */
    params: z.record(z.string(), z.array(z.unknown())),
    /** For the parameters whose values the grid names: a name, or null, for each of `params`. */
    names: z.record(z.string(), z.array(z.string().nullable())),
    /** The analysis options that were given. */
    options: z.record(z.string(), z.unknown()),
    seeds: z.array(z.number()),
    cells: z.number(),
    items: z.number(),
    episodes: z.object({ total: z.number(), analysed: z.number(), failed: z.number() }),
    /** Over the analysed episodes: questions put, and those left without a readable reply. */
    questions: z.number(),
    invalid: z.number(),
    spend: z.array(spendSchema),
    /** What the replies that were copied from sweeps outside this report took when they were asked for. */
    reused: z.array(spendSchema),
    /** Where a model was sampled otherwise than its parameters alone would say. */
    sampling: z.array(z.string()),
    /** Rule-based agents that played, such as `baseline/imitator`. */
    baselines: z.array(z.string()),
    /** What their study wants a reader to know of them. */
    baselineNotes: z.array(z.string()).optional(),
    /** Real prompts, exactly as sent: one for each wording that the cells have. */
    prompts: z.array(
      z.object({ purpose: z.string(), where: z.string().optional(), text: z.string() }),
    ),
    /** One entry per sweep reported. */
    history: z.array(historySchema),
    /** How many tests the findings are corrected for. */
    tests: z.number(),
    /** The user's own Python, once for each version of it. */
    code: z.array(z.string()),
    /** Murmur's and Node's, and those of Python and its libraries. */
    versions: z.record(z.string(), z.string()),
  }),
});
export type Report = z.infer<typeof reportSchema>;
