import { z } from 'zod';
import { earlierSizeSchema } from '../../../core/sweep/earlier-size.js';
import { sweepName } from '../../../core/sweep/file.js';
import { cellsSchema, tablePageSchema } from '../../../core/views/cells.js';
import {
  callViewSchema,
  episodePageSchema,
  episodeViewSchema,
} from '../../../core/views/episode.js';
import {
  filledSheetSchema,
  labelsAddedSchema,
  MAX_SHEET_ROWS,
  sheetSchema,
} from '../../../core/views/labels.js';
import { powerQuerySchema, powerSchema } from '../../../core/views/power.js';
import { reportSchema } from '../../../core/views/report.js';
import { sweepNamed } from '../../../engine/context.js';
import { summariseCells } from '../../../engine/results/cells.js';
import {
  episodeNamed,
  findEpisodes,
  viewCall,
  viewEpisode,
} from '../../../engine/results/episodes.js';
import { addLabels, labelSheet } from '../../../engine/results/labels.js';
import { readTablePage } from '../../../engine/results/read-table.js';
import { createAnalyser } from '../analyser.js';
import {
  episodeParams,
  pageSize,
  sweepParams as params,
  token,
  type ApiParts,
  type Routes,
} from '../parts.js';

const options = z
  .string()
  .default('{}')
  .transform((text, check): unknown => {
    try {
      return JSON.parse(text);
    } catch {
      check.addIssue('must be JSON');
      return z.NEVER;
    }
  })
  .pipe(z.record(z.string(), z.unknown()))
  .describe("The analysis's settings, as a JSON object.");

const others = z
  .string()
  .default('')
  .transform((text) => text.split(',').filter(Boolean))
  .pipe(z.array(sweepName).max(19))
  .describe('Further sweeps of the same study, separated by commas. `sweep` is then an axis.');

export function resultRoutes(app: Routes, { context }: ApiParts): void {
  const { analyse, power } = createAnalyser(context);
  const named = (name: string): ReturnType<typeof sweepNamed> => sweepNamed(context, name);

  app.get('/sweeps/:sweep/cells', {
    schema: {
      summary: 'Progress and the headline figure of every cell',
      params,
      response: { 200: cellsSchema },
    },
    handler: async ({ params }) => summariseCells(context, await named(params.sweep)),
  });

  app.get('/sweeps/:sweep/episodes', {
    schema: {
      summary: 'List episodes',
      params,
      querystring: z.strictObject({
        after: token.optional(),
        limit: pageSize(100, 1000),
        cell: token.optional(),
        filter: z.string().optional(),
      }),
      response: { 200: episodePageSchema },
    },
    handler: async ({ params, query }) => findEpisodes(context, await named(params.sweep), query),
  });

  app.get('/sweeps/:sweep/episodes/:episode', {
    schema: {
      summary: 'One episode, round by round',
      params: episodeParams,
      response: { 200: episodeViewSchema },
    },
    async handler({ params }) {
      const sweep = await named(params.sweep);
      return viewEpisode(context, sweep, await episodeNamed(context, sweep, params.episode));
    },
  });

  app.get('/sweeps/:sweep/calls/:call', {
    schema: {
      summary: "A call's exact request and reply",
      params: params.extend({ call: token }),
      response: { 200: callViewSchema },
    },
    handler: async ({ params }) => viewCall(context, await named(params.sweep), params.call),
  });

  app.get('/sweeps/:sweep/tables/:table', {
    schema: {
      summary: 'A page of a metric table, or a whole analysis table',
      params: params.extend({ table: z.string() }),
      querystring: z.strictObject({
        after: token.optional(),
        limit: pageSize(2000, 10_000),
        prompts: z
          .stringbool()
          .optional()
          .describe("For the table `calls`: adds each exact prompt, and its agent's role."),
        options,
      }),
      response: { 200: tablePageSchema },
    },
    async handler({ params, query: { options, ...page } }) {
      const sweep = await named(params.sweep);
      return readTablePage(context, sweep, params.table, {
        ...page,
        analyse: () => analyse([sweep], options, {}),
      });
    },
  });

  app.get('/sweeps/:sweep/report', {
    schema: {
      summary: 'Findings, tables, figures and methods, over the finished episodes',
      params,
      querystring: z.strictObject({ options, with: others, ...earlierSizeSchema.shape }),
      response: { 200: reportSchema },
    },
    async handler({ params, query: { with: names, options, ...size } }) {
      const first = await named(params.sweep);
      return analyse([first, ...(await Promise.all(names.map(named)))], options, size);
    },
  });

  app.get('/sweeps/:sweep/power', {
    schema: {
      summary: 'How many seeds an effect needs, with this sweep as the pilot',
      params,
      querystring: powerQuerySchema,
      response: { 200: powerSchema },
    },
    handler: async ({ params, query }) => power(await named(params.sweep), query),
  });

  app.get('/sweeps/:sweep/labels/sheet', {
    schema: {
      summary: 'A blind, shuffled sample for people to label',
      params,
      querystring: z.strictObject({
        size: pageSize(200, MAX_SHEET_ROWS),
        seed: z.coerce.number().int().default(1),
      }),
      response: { 200: sheetSchema },
    },
    handler: async ({ params, query }) => labelSheet(context, await named(params.sweep), query),
  });

  app.post('/sweeps/:sweep/labels', {
    bodyLimit: 32 * 2 ** 20,
    schema: {
      summary: "Add one person's labels",
      params,
      body: filledSheetSchema,
      response: { 200: labelsAddedSchema },
    },
    handler: async ({ params, body }) => addLabels(context, await named(params.sweep), body),
  });
}
