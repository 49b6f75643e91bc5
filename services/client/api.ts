import type { Readable } from 'node:stream';
import { z } from 'zod';
import { eventPageSchema, type MurmurEvent } from '../../core/events/event.js';
import type { ForkRequest } from '../../core/fork/request.js';
import type { WrittenScore } from '../../core/score/score.js';
import type { EarlierSize } from '../../core/sweep/earlier-size.js';
import type { Limits, Submission } from '../../core/sweep/file.js';
import type { Row, RowStream } from '../../core/values/table.js';
import {
  cellsSchema,
  tablePageSchema,
  type Cells,
  type TablePage,
} from '../../core/views/cells.js';
import {
  diagnosisSchema,
  sweepNamesSchema,
  verificationSchema,
  type Diagnosis,
  type Verification,
} from '../../core/views/checks.js';
import {
  callViewSchema,
  episodePageSchema,
  episodeViewSchema,
  type CallView,
  type EpisodePage,
  type EpisodeView,
} from '../../core/views/episode.js';
import { forkPlanSchema, type ForkPlan } from '../../core/views/fork-plan.js';
import { labelsAddedSchema, sheetSchema, type FilledSheet } from '../../core/views/labels.js';
import { planSchema, type Plan, type PlanOptions } from '../../core/views/plan.js';
import { powerSchema, type Power, type PowerQuery } from '../../core/views/power.js';
import { reportSchema, type Report } from '../../core/views/report.js';
import { statusPageSchema, statusSchema, type Status } from '../../core/views/status.js';
import { followEvents } from './follow.js';
import type { Http } from './http.js';
import { pagesOf, tableFrom } from './pages.js';
import { wholeArchive } from './whole-archive.js';

export interface EventSelection {
  /** The `position` of the last event that you have. */
  after?: number | undefined;
  types?: string[] | undefined;
  /** Wait for more, until the sweep has ended. */
  follow?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** To check each value would take longer than all the rest of an export. */
const largePageSchema = tablePageSchema.extend({ rows: z.custom<Row[]>(Array.isArray) });

type Options = Record<string, unknown>;

/** The API's routes as methods. */
export interface Api {
  plan(submission: Submission & PlanOptions): Promise<Plan>;
  submit(submission: Submission): Promise<Status>;
  planScore(sweep: string, score: WrittenScore & PlanOptions): Promise<Plan>;
  /** Starts, extends or resumes a score. It is the sweep SWEEP.NAME to every other method. */
  score(sweep: string, score: WrittenScore): Promise<Status>;
  planFork(sweep: string, request: ForkRequest): Promise<ForkPlan>;
  /** Starts or resumes a fork, and gives the status of that new sweep. */
  fork(sweep: string, request: ForkRequest): Promise<Status>;
  status(sweep: string): Promise<Status>;
  statuses(): Promise<Status[]>;
  pause(sweep: string): Promise<Status>;
  resume(sweep: string, limits?: Limits): Promise<Status>;
  abandon(sweep: string, episode: string): Promise<Status>;
  remove(sweep: string): Promise<{ removed: string }>;

  cells(sweep: string): Promise<Cells>;
  episodes(
    sweep: string,
    query?: { after?: string | undefined; limit?: number; filter?: string | undefined },
  ): Promise<EpisodePage>;
  episode(sweep: string, episode: string): Promise<EpisodeView>;
  call(sweep: string, call: string): Promise<CallView>;
  /** `options` are the analysis's. `prompts` adds to `calls` what each was sent, and its agent's role. */
  table(
    sweep: string,
    table: string,
    options?: Options,
    adding?: { prompts?: boolean | undefined },
  ): Promise<RowStream>;
  /** Several sweeps of one study are reported together, with `sweep` as an axis. */
  report(sweep: string | string[], options?: Options, size?: EarlierSize): Promise<Report>;
  /** How large a sweep has to be, with this one as the pilot. */
  power(sweep: string, query?: Partial<PowerQuery>): Promise<Power>;
  events(sweep: string, selection?: EventSelection): AsyncIterable<MurmurEvent>;
  labelSheet(
    sweep: string,
    sample: { size: number; seed: number },
  ): Promise<z.infer<typeof sheetSchema>>;
  addLabels(sweep: string, sheet: FilledSheet): Promise<z.infer<typeof labelsAddedSchema>>;

  doctor(): Promise<Diagnosis>;
  verify(sweep: string, after?: string): Promise<Verification>;
  rebuild(sweep?: string): Promise<{ sweeps: string[] }>;
  republish(sweep?: string): Promise<{ sweeps: string[] }>;
  archive(sweep: string): Promise<Readable>;
  import(lines: () => Readable, name?: string): Promise<Status>;
}

export function createApiClient(http: Http): Api {
  const at = (...parts: string[]): string => `/sweeps/${parts.map(encodeURIComponent).join('/')}`;
  const post = <T>(schema: z.ZodType<T>, path: string, json: unknown = {}): Promise<T> =>
    http.json(schema, path, { method: 'POST', json });

  return {
    plan: (submission) => post(planSchema, '/plans', submission),
    submit: (submission) => post(statusSchema, '/sweeps', submission),
    planScore: (sweep, score) => post(planSchema, at(sweep, 'scores', 'plan'), score),
    score: (sweep, score) => post(statusSchema, at(sweep, 'scores'), score),
    planFork: (sweep, request) => post(forkPlanSchema, at(sweep, 'forks', 'plan'), request),
    fork: (sweep, request) => post(statusSchema, at(sweep, 'forks'), request),
    status: (sweep) => http.json(statusSchema, at(sweep)),
    pause: (sweep) => post(statusSchema, at(sweep, 'pause')),
    resume: (sweep, limits) => post(statusSchema, at(sweep, 'resume'), { limits }),
    abandon: (sweep, episode) => post(statusSchema, at(sweep, 'episodes', episode, 'abandon')),
    remove: (sweep) =>
      http.json(z.object({ removed: z.string() }), at(sweep), { method: 'DELETE' }),

    cells: (sweep) => http.json(cellsSchema, at(sweep, 'cells')),
    episodes: (sweep, query) => http.json(episodePageSchema, at(sweep, 'episodes'), { query }),
    episode: (sweep, episode) => http.json(episodeViewSchema, at(sweep, 'episodes', episode)),
    call: (sweep, call) => http.json(callViewSchema, at(sweep, 'calls', call)),
    report(sweeps, options, size) {
      const [first = '', ...others] = [sweeps].flat();
      const query = {
        options: JSON.stringify(options),
        with: others.join(',') || undefined,
        ...size,
      };
      return http.json(reportSchema, at(first, 'report'), { query });
    },
    power: (sweep, query = {}) => http.json(powerSchema, at(sweep, 'power'), { query }),
    labelSheet: (sweep, query) => http.json(sheetSchema, at(sweep, 'labels', 'sheet'), { query }),
    addLabels: (sweep, sheet) => post(labelsAddedSchema, at(sweep, 'labels'), sheet),

    doctor: () => http.json(diagnosisSchema, '/doctor'),
    verify: (sweep, after) =>
      http.json(verificationSchema, at(sweep, 'verification'), { query: { after } }),
    rebuild: (sweep) => post(sweepNamesSchema, '/rebuild', { sweep }),
    republish: (sweep) => post(sweepNamesSchema, '/republish', { sweep }),
    archive: async (sweep) => wholeArchive(sweep, await http.stream(at(sweep, 'archive'))),
    import: (upload, name) =>
      http.json(statusSchema, '/imports', { method: 'POST', upload, query: { name } }),

    async statuses() {
      const all: Status[] = [];
      const pages = pagesOf((after) =>
        http.json(statusPageSchema, '/sweeps', { query: { after } }),
      );
      for await (const { sweeps } of pages) all.push(...sweeps);
      return all;
    },

    async table(sweep, table, options, { prompts } = {}) {
      const read = (after?: string): Promise<TablePage> =>
        http.json(largePageSchema, at(sweep, 'tables', table), {
          query: {
            after,
            options: JSON.stringify(options),
            limit: 10_000,
            prompts: prompts ? 'true' : undefined,
          },
        });
      return tableFrom(sweep, read);
    },

    async *events(sweep, { after = 0, types = [], follow, signal } = {}) {
      const type = types.join(',');
      if (follow)
        return yield* followEvents(http, at(sweep, 'events', 'stream'), { after, type }, signal);

      for (let page = { after, more: true }; page.more;) {
        const next = await http.json(eventPageSchema, at(sweep, 'events'), {
          query: { after: page.after, type },
          signal,
        });
        yield* next.events;
        page = next;
      }
    },
  };
}
