// Each entry is a route of the API, a method of the client, and a command of the Python bridge.
import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';
import { setRelayed } from '../../adapters/postgres/relayed.js';
import { childrenOf, listSweeps, type SweepRow } from '../../adapters/postgres/sweeps.js';
import { eventPageSchema } from '../../core/events/event.js';
import { forkRequestSchema } from '../../core/fork/request.js';
import { InputError } from '../../core/input/errors.js';
import { scoreRequestSchema, storedName } from '../../core/score/score.js';
import { earlierSizeSchema } from '../../core/sweep/earlier-size.js';
import {
  limitChangesSchema,
  MAX_SUBMISSION_BYTES,
  submissionSchema,
} from '../../core/sweep/file.js';
import { VERSION } from '../../core/version.js';
import { contrastSchema } from '../../core/views/analysis.js';
import { cellsSchema, tablePageSchema } from '../../core/views/cells.js';
import { changeableSchema } from '../../core/views/changeable.js';
import {
  aboutSchema,
  diagnosisSchema,
  servedModelsSchema,
  verificationSchema,
} from '../../core/views/checks.js';
import { callViewSchema, episodePageSchema, episodeViewSchema } from '../../core/views/episode.js';
import { episodeListSchema, pairListSchema } from '../../core/views/episode-list.js';
import { forkPlanSchema } from '../../core/views/fork-plan.js';
import { filledSheetSchema, MAX_SHEET_ROWS, sheetSchema } from '../../core/views/labels.js';
import { measureSheetSchema, measuresAddedSchema } from '../../core/views/measures.js';
import { planOptionsSchema, planSchema } from '../../core/views/plan.js';
import { powerQuerySchema, powerSchema } from '../../core/views/power.js';
import { reportSchema } from '../../core/views/report.js';
import { statusPageSchema, statusSchema } from '../../core/views/status.js';
import { sweepNamed, type Context } from '../../engine/context.js';
import { viewChangeable } from '../../engine/forks/changeable.js';
import { forkSweep, planFork } from '../../engine/forks/fork-sweep.js';
import { addMeasures } from '../../engine/measures/add.js';
import { summariseCells } from '../../engine/results/cells.js';
import { episodeList } from '../../engine/results/episode-list.js';
import { episodeNamed, findEpisodes, viewCall } from '../../engine/results/episodes.js';
import { eventsAfter, eventTypesFor } from '../../engine/results/events.js';
import { addLabels, labelSheet } from '../../engine/results/labels.js';
import { pairList } from '../../engine/results/pairs.js';
import { readTablePage } from '../../engine/results/read-table.js';
import { relayStored } from '../../engine/results/relay-stored.js';
import { expectCode } from '../../engine/results/verify.js';
import { viewEpisode } from '../../engine/results/view-episode.js';
import { checkScore } from '../../engine/scores/define.js';
import { scoresOf } from '../../engine/scores/stored.js';
import { verifyWithScores } from '../../engine/scores/verify.js';
import {
  abandonEpisode,
  BY_OPERATOR,
  pauseSweep,
  removeSweep,
} from '../../engine/sweeps/control.js';
import { checkEndpoints, servedModels } from '../../engine/sweeps/doctor.js';
import { planChecked, planWithLog } from '../../engine/sweeps/plan.js';
import { resumeSweep, submitChecked, submitSweep } from '../../engine/sweeps/submit.js';
import { rebuild } from '../../engine/tables/rebuild.js';
import { checkCursor } from './event-stream.js';
import { operation } from './operation.js';
import {
  analysisOptions,
  byMeasure,
  eventSelection,
  inJson,
  numberedPage,
  otherSweeps,
  pageSize,
  token,
} from './parameters.js';

/** A fork's request travels in one event, which must fit in a Kafka message. */
const MAX_FORK_BYTES = 500_000;
const MAX_SCORE_BYTES = 2 ** 18;

async function oneOrAll(context: Context, name: string | undefined): Promise<SweepRow[]> {
  if (name === undefined) return listSweeps(context.db);

  const sweep = await sweepNamed(context, name);
  return [sweep, ...(await scoresOf(context.db, sweep)).map((score) => score.sweep)];
}

export const operations = {
  plan: operation({
    route: 'POST /plans',
    summary: 'Check a sweep file and count its work',
    access: 'read',
    bodyLimit: MAX_SUBMISSION_BYTES,
    input: submissionSchema.extend(planOptionsSchema.shape),
    output: planSchema,
    run: ({ context }, submission) => planWithLog(context, submission),
  }),
  submit: operation({
    route: 'POST /sweeps',
    summary: 'Start, extend or resume the sweep of a file',
    bodyLimit: MAX_SUBMISSION_BYTES,
    input: submissionSchema,
    output: statusSchema,
    run: ({ context, runner, status }, submission) =>
      submitSweep(context, runner, submission).then(status),
  }),
  statuses: operation({
    route: 'GET /sweeps',
    summary: 'List sweeps by name',
    input: z.strictObject({
      after: storedName.optional(),
      limit: pageSize(100, 500),
      parent: storedName.optional().describe('Only the forks and scores of this sweep.'),
    }),
    output: statusPageSchema,
    async run({ context: { db }, status }, { after = '', limit, parent }) {
      const all = await (parent ? childrenOf(db, parent) : listSweeps(db));
      const rest = all.filter(({ name }) => name > after);
      const sweeps = await Promise.all(rest.slice(0, limit).map(status));
      return { sweeps, next: rest.length > limit ? (sweeps.at(-1)?.name ?? null) : null };
    },
  }),
  status: operation({
    route: 'GET /sweeps/:sweep',
    summary: "A sweep's progress, spend and failures",
    output: statusSchema,
    run: ({ status }) => status(),
  }),
  pause: operation({
    route: 'POST /sweeps/:sweep/pause',
    summary: 'Pause a sweep; calls in flight finish and are stored',
    output: statusSchema,
    async run({ context, sweep, status }) {
      await pauseSweep(context, await sweep(), BY_OPERATOR);
      // Once this answers, every worker has heard, and no further call goes out.
      await setTimeout(context.timing.fresh);
      return status();
    },
  }),
  resume: operation({
    route: 'POST /sweeps/:sweep/resume',
    summary: 'Resume a sweep and retry its failed episodes',
    input: z.strictObject({ limits: limitChangesSchema.default({}) }),
    output: statusSchema,
    async run({ context, runner, sweep, status }, { limits }) {
      await resumeSweep(context, runner, await sweep(), limits);
      return status();
    },
  }),
  abandon: operation({
    route: 'POST /sweeps/:sweep/episodes/:episode/abandon',
    summary: 'Give up on an episode for good',
    output: statusSchema,
    async run({ context, path, sweep, status }) {
      const row = await sweep();
      await abandonEpisode(context, row, await episodeNamed(context, row, path.episode));
      return status();
    },
  }),
  remove: operation({
    route: 'DELETE /sweeps/:sweep',
    summary: 'Delete a sweep with its log and rows',
    output: z.object({ removed: z.string() }),
    async run({ context, path, sweep }) {
      await removeSweep(context, await sweep());
      return { removed: path.sweep };
    },
  }),

  changeable: operation({
    route: 'GET /sweeps/:sweep/episodes/:episode/changeable',
    summary: 'What a fork of an episode can change from a round on',
    input: z.strictObject({ round: z.coerce.number().int().min(1) }),
    output: changeableSchema,
    async run({ context, path, sweep }, { round }) {
      const row = await sweep();
      return viewChangeable(context, row, await episodeNamed(context, row, path.episode), round);
    },
  }),
  planFork: operation({
    route: 'POST /sweeps/:sweep/forks/plan',
    summary: 'Check a fork and count its work',
    access: 'read',
    bodyLimit: MAX_FORK_BYTES,
    input: forkRequestSchema,
    output: forkPlanSchema,
    run: ({ context, path }, fork) => planFork(context, path.sweep, fork),
  }),
  fork: operation({
    route: 'POST /sweeps/:sweep/forks',
    summary: "Start or resume a fork of a sweep's episodes",
    bodyLimit: MAX_FORK_BYTES,
    input: forkRequestSchema,
    output: statusSchema,
    run: ({ context, runner, path, status }, fork) =>
      forkSweep(context, runner, path.sweep, fork).then(status),
  }),

  cells: operation({
    route: 'GET /sweeps/:sweep/cells',
    summary: 'Progress and the headline figure of every cell',
    output: cellsSchema,
    run: async ({ context, sweep }) => summariseCells(context, await sweep()),
  }),
  episodes: operation({
    route: 'GET /sweeps/:sweep/episodes',
    summary: 'List episodes',
    input: z.strictObject({
      after: token.optional(),
      limit: pageSize(100, 1000),
      cell: token.optional(),
      filter: z.string().optional(),
    }),
    output: episodePageSchema,
    run: async ({ context, sweep }, page) => findEpisodes(context, await sweep(), page),
  }),
  episodeList: operation({
    route: 'GET /sweeps/:sweep/episode-list',
    summary: 'Find and sort episodes by their measures, scores and words',
    input: z.strictObject({
      ...numberedPage,
      after: token.optional(),
      cell: token.optional(),
      filter: z.string().optional(),
      search: z.string().max(500).optional().describe('A text that was said, in any case.'),
      min: byMeasure.describe('By measure, the least value, as a JSON object.'),
      max: byMeasure.describe('By measure, the greatest.'),
      sort: z
        .string()
        .optional()
        .describe('`measure.NAME`, `axis.NAME`, item, seed, rounds, calls, invalid or status.'),
      order: z.enum(['asc', 'desc']).default('asc'),
    }),
    output: episodeListSchema,
    run: async ({ context, sweep }, query) => episodeList(context, await sweep(), query),
  }),
  pairs: operation({
    route: 'GET /sweeps/:sweep/pairs',
    summary: 'The pairs of episodes behind a contrast, the most different first',
    input: z.strictObject({
      ...numberedPage,
      contrast: inJson(contrastSchema).describe("One of a report's table's `contrasts`, as JSON."),
    }),
    output: pairListSchema,
    run: async ({ context, sweep }, query) => pairList(context, await sweep(), query),
  }),
  episode: operation({
    route: 'GET /sweeps/:sweep/episodes/:episode',
    summary: 'One episode, round by round',
    output: episodeViewSchema,
    async run({ context, path, sweep }) {
      const row = await sweep();
      return viewEpisode(context, row, await episodeNamed(context, row, path.episode));
    },
  }),
  call: operation({
    route: 'GET /sweeps/:sweep/calls/:call',
    summary: "A call's exact request and reply",
    output: callViewSchema,
    run: async ({ context, path, sweep }) => viewCall(context, await sweep(), path.call),
  }),
  table: operation({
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
    async run({ context, path, sweep, analyse }, { options, ...page }) {
      const row = await sweep();
      const query = { ...page, analyse: () => analyse([row], options, {}) };
      return readTablePage(context, row, path.table, query);
    },
  }),
  report: operation({
    route: 'GET /sweeps/:sweep/report',
    summary: 'Findings, tables, figures and methods, over the finished episodes',
    input: z.strictObject({
      options: analysisOptions,
      with: otherSweeps,
      ...earlierSizeSchema.shape,
    }),
    output: reportSchema,
    async run({ context, sweep, analyse }, { with: names, options, ...size }) {
      const first = await sweep();
      const others = await Promise.all(names.map((name) => sweepNamed(context, name)));
      return analyse([first, ...others], options, size);
    },
  }),
  power: operation({
    route: 'GET /sweeps/:sweep/power',
    summary: 'How many seeds an effect needs, with this sweep as the pilot',
    input: powerQuerySchema,
    output: powerSchema,
    run: async ({ sweep, power }, query) => power(await sweep(), query),
  }),
  labelSheet: operation({
    route: 'GET /sweeps/:sweep/labels/sheet',
    summary: 'A blind, shuffled sample for people to label',
    input: z.strictObject({
      size: pageSize(200, MAX_SHEET_ROWS),
      seed: z.coerce.number().int().default(1),
    }),
    output: sheetSchema,
    run: async ({ context, sweep }, sample) => labelSheet(context, await sweep(), sample),
  }),
  addLabels: operation({
    route: 'POST /sweeps/:sweep/labels',
    summary: "Add one person's labels",
    bodyLimit: 32 * 2 ** 20,
    input: filledSheetSchema,
    output: z.object({ labels: z.number(), blank: z.number() }),
    run: async ({ context, sweep }, sheet) => addLabels(context, await sweep(), sheet),
  }),
  addMeasures: operation({
    route: 'POST /sweeps/:sweep/measures',
    summary: 'Add, replace or withdraw measures that were worked out after the run',
    bodyLimit: MAX_SUBMISSION_BYTES,
    input: measureSheetSchema,
    output: measuresAddedSchema,
    run: async ({ context, sweep }, sheet) => addMeasures(context, await sweep(), sheet),
  }),

  planScore: operation({
    route: 'POST /sweeps/:sweep/scores/plan',
    summary: 'Check a score and count its work',
    access: 'read',
    bodyLimit: MAX_SCORE_BYTES,
    input: scoreRequestSchema.extend(planOptionsSchema.shape),
    output: planSchema,
    async run({ context, sweep }, { prompts, ...score }) {
      const checked = await checkScore(context, await sweep(), score);
      return { ...(await planChecked(context, checked, { prompts })), first_item: null };
    },
  }),
  score: operation({
    route: 'POST /sweeps/:sweep/scores',
    summary: 'Start, extend or resume a score of the finished episodes, as the sweep SWEEP.NAME',
    bodyLimit: MAX_SCORE_BYTES,
    input: scoreRequestSchema,
    output: statusSchema,
    async run({ context, runner, sweep, status }, score) {
      const checked = await checkScore(context, await sweep(), score);
      return status(await submitChecked(context, runner, checked));
    },
  }),

  events: operation({
    route: 'GET /sweeps/:sweep/events',
    summary: 'A page of events, in the order of the log',
    input: eventSelection.extend({ limit: pageSize(1000, 5000) }),
    output: eventPageSchema,
    async run({ context, sweep }, { type, ...page }) {
      const row = await sweep();
      checkCursor(row, page.after);
      return eventsAfter(context, row, { ...page, types: eventTypesFor(context, row, type) });
    },
  }),

  about: operation({
    route: 'GET /about',
    summary: 'The version, and what your token allows',
    output: aboutSchema,
    run: async ({ context, role }) => ({
      version: VERSION,
      role,
      studies: context.studies.filter(({ internal }) => !internal).map(({ name }) => name),
    }),
  }),
  doctor: operation({
    route: 'GET /doctor',
    summary: 'Check the services and the model servers',
    output: diagnosisSchema,
    run: async ({ context, unset, checkServices }) => ({
      checks: (await Promise.all([checkServices(), checkEndpoints(context, unset)])).flat(),
    }),
  }),
  models: operation({
    route: 'GET /models',
    summary: 'The models that each endpoint lists',
    output: servedModelsSchema,
    run: ({ context, unset }) => servedModels(context, unset),
  }),
  verify: operation({
    route: 'GET /sweeps/:sweep/verification',
    summary: 'Replay the next episodes from stored replies, and compare',
    input: z.strictObject({
      after: token.optional(),
      code: token
        .optional()
        .describe('The digest of Python that a host has, to play it again too.'),
    }),
    output: verificationSchema,
    async run({ context, sweep }, { after, code }) {
      const row = await sweep();
      if (code) await expectCode(context, row, code);
      return verifyWithScores(context, row, after, code !== undefined);
    },
  }),
  relay: operation({
    route: 'POST /sweeps/:sweep/episodes/:episode/answers',
    summary: "Answer an episode's Python in a debugger, from the stored replies",
    access: 'read',
    bodyLimit: MAX_SUBMISSION_BYTES,
    input: z.strictObject({ round: z.int().min(1), requests: z.array(z.unknown()) }),
    output: z.unknown(),
    run: async ({ context, path, sweep }, asked) =>
      relayStored(context, await sweep(), path.episode, asked),
  }),
  rebuild: operation({
    route: 'POST /rebuild',
    summary: 'Make the tables of one sweep, or of all, again from the log',
    input: z.strictObject({ sweep: storedName.optional() }),
    output: z.object({ sweeps: z.array(z.string()) }),
    run: async ({ context }, { sweep }) => ({
      sweeps: await rebuild(context, await oneOrAll(context, sweep)),
    }),
  }),
  republish: operation({
    route: 'POST /republish',
    summary: 'Send the events of one sweep, or of all, to Kafka again',
    input: z.strictObject({ sweep: storedName.optional() }),
    output: z.object({ sweeps: z.array(z.string()) }),
    async run({ context, runner }, { sweep }) {
      if (!runner.publishes)
        throw new InputError('embedded mode has no Kafka; set MURMUR_URL to reach a cluster');

      const sweeps = await oneOrAll(context, sweep);
      for (const { id } of sweeps) await setRelayed(context.db, id, 0);
      return { sweeps: sweeps.map(({ name }) => name) };
    },
  }),
};
