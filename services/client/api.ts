import type { Readable } from 'node:stream';
import { z } from 'zod';
import type { MurmurEvent } from '../../core/events/event.js';
import type { ForkRequest } from '../../core/fork/request.js';
import type { WrittenScore } from '../../core/score/score.js';
import type { EarlierSize } from '../../core/sweep/earlier-size.js';
import type { Limits, Submission } from '../../core/sweep/file.js';
import type { Row, RowStream } from '../../core/values/table.js';
import type { Cells } from '../../core/views/cells.js';
import type { Diagnosis, Verification } from '../../core/views/checks.js';
import type { CallView, EpisodePage, EpisodeView } from '../../core/views/episode.js';
import type { ForkPlan } from '../../core/views/fork-plan.js';
import type { FilledSheet, LabelsAdded, Sheet } from '../../core/views/labels.js';
import type { Plan, PlanOptions } from '../../core/views/plan.js';
import type { Power, PowerQuery } from '../../core/views/power.js';
import type { Report } from '../../core/views/report.js';
import { statusSchema, type Status } from '../../core/views/status.js';
import { operations } from '../api/operations.js';
import { urlOf, type Ask } from './ask.js';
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
const uncheckedTable = {
  ...operations.table,
  output: operations.table.output.extend({ rows: z.custom<Row[]>(Array.isArray) }),
};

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
  labelSheet(sweep: string, sample: { size: number; seed: number }): Promise<Sheet>;
  addLabels(sweep: string, sheet: FilledSheet): Promise<LabelsAdded>;

  doctor(): Promise<Diagnosis>;
  verify(sweep: string, after?: string): Promise<Verification>;
  rebuild(sweep?: string): Promise<{ sweeps: string[] }>;
  republish(sweep?: string): Promise<{ sweeps: string[] }>;
  archive(sweep: string): Promise<Readable>;
  import(lines: () => Readable, name?: string): Promise<Status>;
}

export function createApiClient(ask: Ask, http: Http): Api {
  return {
    plan: (submission) => ask(operations.plan, submission),
    submit: (submission) => ask(operations.submit, submission),
    planScore: (sweep, score) => ask(operations.planScore, { ...score, sweep }),
    score: (sweep, score) => ask(operations.score, { ...score, sweep }),
    planFork: (sweep, request) => ask(operations.planFork, { ...request, sweep }),
    fork: (sweep, request) => ask(operations.fork, { ...request, sweep }),
    status: (sweep) => ask(operations.status, { sweep }),
    pause: (sweep) => ask(operations.pause, { sweep }),
    resume: (sweep, limits) => ask(operations.resume, { sweep, limits }),
    abandon: (sweep, episode) => ask(operations.abandon, { sweep, episode }),
    remove: (sweep) => ask(operations.remove, { sweep }),

    cells: (sweep) => ask(operations.cells, { sweep }),
    episodes: (sweep, query) => ask(operations.episodes, { ...query, sweep }),
    episode: (sweep, episode) => ask(operations.episode, { sweep, episode }),
    call: (sweep, call) => ask(operations.call, { sweep, call }),
    power: (sweep, query) => ask(operations.power, { ...query, sweep }),
    labelSheet: (sweep, sample) => ask(operations.labelSheet, { ...sample, sweep }),
    addLabels: (sweep, sheet) => ask(operations.addLabels, { ...sheet, sweep }),

    doctor: () => ask(operations.doctor, {}),
    verify: (sweep, after) => ask(operations.verify, { sweep, after }),
    rebuild: (sweep) => ask(operations.rebuild, { sweep }),
    republish: (sweep) => ask(operations.republish, { sweep }),

    report(sweeps, options, size) {
      const [sweep = '', ...others] = [sweeps].flat();
      const query = { options: JSON.stringify(options), with: others.join(','), ...size };
      return ask(operations.report, { ...query, sweep });
    },

    async statuses() {
      const all: Status[] = [];
      const pages = pagesOf((after) => ask(operations.statuses, { after }));
      for await (const { sweeps } of pages) all.push(...sweeps);
      return all;
    },

    async table(sweep, table, options, { prompts } = {}) {
      const query = {
        options: JSON.stringify(options),
        limit: 10_000,
        prompts: prompts ? 'true' : undefined,
      };
      return tableFrom(sweep, (after) => ask(uncheckedTable, { ...query, sweep, table, after }));
    },

    async *events(sweep, { after = 0, types = [], follow, signal } = {}) {
      const type = types.join(',');
      if (follow) return yield* followEvents(http, { sweep, after, type }, signal);

      for (let page = { after, more: true }; page.more;) {
        const next = await ask(operations.events, { sweep, after: page.after, type }, signal);
        yield* next.events;
        page = next;
      }
    },

    archive: async (sweep) =>
      wholeArchive(sweep, await http.stream(urlOf('/sweeps/:sweep/archive', { sweep }), {})),
    import: async (upload, name) =>
      statusSchema.parse(await http.json(urlOf('/imports', { name }), { method: 'POST', upload })),
  };
}
