// The routes, the client and the Python bridge all read this table, so it imports only `core`.
import { z } from 'zod';
import { eventPageSchema } from '../../core/events/event.js';
import { forkRequestSchema } from '../../core/fork/request.js';
import { scoreRequestSchema, storedName } from '../../core/score/score.js';
import { earlierSizeSchema } from '../../core/sweep/earlier-size.js';
import { limitsSchema, MAX_SUBMISSION_BYTES, submissionSchema } from '../../core/sweep/file.js';
import { cellsSchema, tablePageSchema } from '../../core/views/cells.js';
import {
  aboutSchema,
  diagnosisSchema,
  servedModelsSchema,
  sweepNamesSchema,
  verificationSchema,
} from '../../core/views/checks.js';
import { callViewSchema, episodePageSchema, episodeViewSchema } from '../../core/views/episode.js';
import { forkPlanSchema } from '../../core/views/fork-plan.js';
import {
  filledSheetSchema,
  labelsAddedSchema,
  MAX_SHEET_ROWS,
  sheetSchema,
} from '../../core/views/labels.js';
import { planOptionsSchema, planSchema } from '../../core/views/plan.js';
import { powerQuerySchema, powerSchema } from '../../core/views/power.js';
import { reportSchema } from '../../core/views/report.js';
import { statusPageSchema, statusSchema } from '../../core/views/status.js';
import type { Operation } from './operation.js';
import { analysisOptions, eventSelection, otherSweeps, pageSize, token } from './parameters.js';

/** A fork's request travels in one event, which must fit in a Kafka message. */
const MAX_FORK_BYTES = 500_000;
const MAX_SCORE_BYTES = 2 ** 18;

export const operations = {
  plan: {
    route: 'POST /plans',
    summary: 'Check a sweep file and count its work',
    access: 'read',
    bodyLimit: MAX_SUBMISSION_BYTES,
    input: submissionSchema.extend(planOptionsSchema.shape),
    output: planSchema,
  },
  submit: {
    route: 'POST /sweeps',
    summary: 'Start, extend or resume the sweep of a file',
    bodyLimit: MAX_SUBMISSION_BYTES,
    input: submissionSchema,
    output: statusSchema,
  },
  statuses: {
    route: 'GET /sweeps',
    summary: 'List sweeps by name',
    input: z.strictObject({
      after: storedName.optional(),
      limit: pageSize(100, 500),
      parent: storedName.optional().describe('Only the forks and scores of this sweep.'),
    }),
    output: statusPageSchema,
  },
  status: {
    route: 'GET /sweeps/:sweep',
    summary: "A sweep's progress, spend and failures",
    output: statusSchema,
  },
  pause: {
    route: 'POST /sweeps/:sweep/pause',
    summary: 'Pause a sweep; calls in flight finish and are stored',
    output: statusSchema,
  },
  resume: {
    route: 'POST /sweeps/:sweep/resume',
    summary: 'Resume a sweep and retry its failed episodes',
    input: z.strictObject({ limits: limitsSchema.default({}) }),
    output: statusSchema,
  },
  abandon: {
    route: 'POST /sweeps/:sweep/episodes/:episode/abandon',
    summary: 'Give up on an episode for good',
    output: statusSchema,
  },
  remove: {
    route: 'DELETE /sweeps/:sweep',
    summary: 'Delete a sweep with its log and rows',
    output: z.object({ removed: z.string() }),
  },

  planFork: {
    route: 'POST /sweeps/:sweep/forks/plan',
    summary: 'Check a fork and count its work',
    access: 'read',
    bodyLimit: MAX_FORK_BYTES,
    input: forkRequestSchema,
    output: forkPlanSchema,
  },
  fork: {
    route: 'POST /sweeps/:sweep/forks',
    summary: "Start or resume a fork of a sweep's episodes",
    bodyLimit: MAX_FORK_BYTES,
    input: forkRequestSchema,
    output: statusSchema,
  },

  cells: {
    route: 'GET /sweeps/:sweep/cells',
    summary: 'Progress and the headline figure of every cell',
    output: cellsSchema,
  },
  episodes: {
    route: 'GET /sweeps/:sweep/episodes',
    summary: 'List episodes',
    input: z.strictObject({
      after: token.optional(),
      limit: pageSize(100, 1000),
      cell: token.optional(),
      filter: z.string().optional(),
    }),
    output: episodePageSchema,
  },
  episode: {
    route: 'GET /sweeps/:sweep/episodes/:episode',
    summary: 'One episode, round by round',
    output: episodeViewSchema,
  },
  call: {
    route: 'GET /sweeps/:sweep/calls/:call',
    summary: "A call's exact request and reply",
    output: callViewSchema,
  },
  table: {
    route: 'GET /sweeps/:sweep/tables/:table',
    summary: 'A page of a metric table, or a whole analysis table',
    input: z.strictObject({
      after: token.optional(),
      limit: pageSize(2000, 10_000),
      prompts: z
        .stringbool()
        .optional()
        .describe("For the table `calls`: adds each exact prompt, and its agent's role."),
      options: analysisOptions,
    }),
    output: tablePageSchema,
  },
  report: {
    route: 'GET /sweeps/:sweep/report',
    summary: 'Findings, tables, figures and methods, over the finished episodes',
    input: z.strictObject({
      options: analysisOptions,
      with: otherSweeps,
      ...earlierSizeSchema.shape,
    }),
    output: reportSchema,
  },
  power: {
    route: 'GET /sweeps/:sweep/power',
    summary: 'How many seeds an effect needs, with this sweep as the pilot',
    input: powerQuerySchema,
    output: powerSchema,
  },
  labelSheet: {
    route: 'GET /sweeps/:sweep/labels/sheet',
    summary: 'A blind, shuffled sample for people to label',
    input: z.strictObject({
      size: pageSize(200, MAX_SHEET_ROWS),
      seed: z.coerce.number().int().default(1),
    }),
    output: sheetSchema,
  },
  addLabels: {
    route: 'POST /sweeps/:sweep/labels',
    summary: "Add one person's labels",
    bodyLimit: 32 * 2 ** 20,
    input: filledSheetSchema,
    output: labelsAddedSchema,
  },

  planScore: {
    route: 'POST /sweeps/:sweep/scores/plan',
    summary: 'Check a score and count its work',
    access: 'read',
    bodyLimit: MAX_SCORE_BYTES,
    input: scoreRequestSchema.extend(planOptionsSchema.shape),
    output: planSchema,
  },
  score: {
    route: 'POST /sweeps/:sweep/scores',
    summary: 'Start, extend or resume a score of the finished episodes, as the sweep SWEEP.NAME',
    bodyLimit: MAX_SCORE_BYTES,
    input: scoreRequestSchema,
    output: statusSchema,
  },

  events: {
    route: 'GET /sweeps/:sweep/events',
    summary: 'A page of events, in the order of the log',
    input: eventSelection.extend({ limit: pageSize(1000, 5000) }),
    output: eventPageSchema,
  },

  about: {
    route: 'GET /about',
    summary: 'The version, and what your token allows',
    output: aboutSchema,
  },
  doctor: {
    route: 'GET /doctor',
    summary: 'Check the services and the model servers',
    output: diagnosisSchema,
  },
  models: {
    route: 'GET /models',
    summary: 'The models that each endpoint lists',
    output: servedModelsSchema,
  },
  verify: {
    route: 'GET /sweeps/:sweep/verification',
    summary: 'Replay the next episodes from stored replies, and compare',
    input: z.strictObject({ after: token.optional() }),
    output: verificationSchema,
  },
  rebuild: {
    route: 'POST /rebuild',
    summary: 'Make the tables of one sweep, or of all, again from the log',
    input: z.strictObject({ sweep: storedName.optional() }),
    output: sweepNamesSchema,
  },
  republish: {
    route: 'POST /republish',
    summary: 'Send the events of one sweep, or of all, to Kafka again',
    input: z.strictObject({ sweep: storedName.optional() }),
    output: sweepNamesSchema,
  },
} satisfies Record<string, Operation>;

export type Operations = typeof operations;
