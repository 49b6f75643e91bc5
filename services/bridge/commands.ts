import { z } from 'zod';
import { TABLE_FORMATS } from '../../adapters/files/write-table.js';
import { forkRequestSchema, type ForkRequest } from '../../core/fork/request.js';
import { NotFoundError } from '../../core/input/errors.js';
import { parseInput } from '../../core/input/parse-input.js';
import { sourceSchema } from '../../core/python/hosts.js';
import { scoreRequestSchema } from '../../core/score/score.js';
import { earlierSizeSchema } from '../../core/sweep/earlier-size.js';
import { limitChangesSchema } from '../../core/sweep/file.js';
import type { Status } from '../../core/views/status.js';
import { routeOf, type Operation } from '../api/operation.js';
import { operations } from '../api/operations.js';
import { exportAll, exportTable, gapsOf, tableNames } from '../cli/export-tables.js';
import { episodeText } from '../cli/print/episode.js';
import { forkPlanText } from '../cli/print/fork-plan.js';
import { measuresText } from '../cli/print/measures.js';
import { planText } from '../cli/print/plan.js';
import { powerText } from '../cli/print/power.js';
import { progressText, statusText } from '../cli/print/status.js';
import { saveArchive } from '../cli/save-archive.js';
import { saveReport } from '../cli/save-report.js';
import { hasData } from '../cli/session.js';
import { verificationText, verifyWhole } from '../cli/verify-sweep.js';
import type { Murmur } from '../client/connect.js';
import { withFrames } from '../client/frames.js';
import { ask } from '../client/methods.js';
import { programOf } from '../client/python-program.js';
import { startFork } from '../client/run-fork.js';
import { planFile, resume, statusesOf, submitFile } from '../client/run-sweep.js';
import { startScore } from '../client/score-sweep.js';
import { givenSweepSchema, readGivenSweep } from './given-sweep.js';

/** Gives one value, or many. `signal` fires when Python no longer listens. */
export type Command<Input = unknown> = (
  input: Input,
  signal: AbortSignal,
) => Promise<unknown> | AsyncIterable<unknown>;

function taking<Input>(schema: z.ZodType<Input>, work: Command<Input>): Command {
  return (input, signal) => work(parseInput(schema, input), signal);
}

const mapping = z.record(z.string(), z.unknown());
const named = z.object({ sweep: z.string() });
const exported = named.extend({ options: mapping, prompts: z.boolean(), out: z.string() });
const reported = earlierSizeSchema.extend({
  sweeps: z.array(z.string()),
  options: mapping,
  out: z.string().optional(),
  cwd: z.string(),
});

/** A result, with the words that the CLI has for it. */
function worded<T>(result: T, words: (result: T) => string): T & { text: string } {
  return { ...result, text: words(result) };
}

function withRows(request: ForkRequest): ForkRequest {
  return request.set ? { ...request, set: withFrames(request.set, (names) => names) } : request;
}

function shown(status: Status): object {
  return { ...worded(status, statusText), progress: progressText(status), gaps: gapsOf(status) };
}

/** Every operation of the API by its name, and then what takes more than passing on. */
export function commandsOf(murmur: Murmur): Record<string, Command> {
  function passedOn<T>(operation: Operation<Operation['route'], T>, words?: (result: T) => string) {
    const { parts } = routeOf(operation);

    return taking(mapping, async (given) => {
      const inPath = parts.map((part) => given[part]);
      const input = Object.entries(given).filter(([name]) => !parts.includes(name));
      const result = await ask(murmur.send, operation, [...inPath, Object.fromEntries(input)]);
      return words ? worded(result, words) : result;
    });
  }

  const statuses = async (): Promise<Status[]> => (hasData(murmur) ? murmur.statuses() : []);
  const all = Object.entries<Operation>(operations);

  return {
    ...Object.fromEntries(all.map(([name, operation]) => [name, passedOn(operation)])),
    planFork: taking(forkRequestSchema.extend(named.shape), async ({ sweep, ...request }) =>
      worded(await murmur.planFork(sweep, withRows(request)), forkPlanText),
    ),
    planScore: passedOn(operations.planScore, planText),
    power: passedOn(operations.power, powerText),
    addMeasures: passedOn(operations.addMeasures, measuresText),

    plan: taking(givenSweepSchema.extend({ prompts: z.boolean() }), async ({ prompts, ...given }) =>
      worded(await planFile(murmur, await readGivenSweep(murmur, given), { prompts }), planText),
    ),
    run: taking(givenSweepSchema, async (given) =>
      submitFile(murmur, await readGivenSweep(murmur, given)),
    ),
    fork: taking(forkRequestSchema.extend(named.shape), ({ sweep, ...request }) =>
      startFork(murmur, sweep, withRows(request)),
    ),
    score: taking(scoreRequestSchema.extend(named.shape), ({ sweep, judge, ...score }) =>
      startScore(murmur, sweep, { ...score, judge: { ...judge } }),
    ),
    resume: taking(
      named.extend({ limits: limitChangesSchema.optional() }),
      async ({ sweep, limits }) => resume(murmur, await murmur.status(sweep), limits),
    ),
    watch: taking(named, async function* ({ sweep }, signal) {
      const first = await murmur.status(sweep);
      for await (const status of statusesOf(murmur, first, signal)) yield shown(status);
    }),

    status: taking(named, async ({ sweep }) => {
      if (hasData(murmur)) return shown(await murmur.status(sweep));
      throw new NotFoundError(`there is no sweep in ${murmur.folder?.home}`);
    }),
    sweeps: async () => (await statuses()).map(({ name }) => name),
    /** Whether a sweep would stop with this process. */
    isHosting: async () =>
      murmur.folder?.isHolder() && (await statuses()).some(({ state }) => state === 'running'),

    tables: taking(named, ({ sweep }) => tableNames(murmur, sweep)),
    table: taking(exported.extend({ table: z.string() }), (request) =>
      exportTable(murmur, { ...request, format: 'parquet' }),
    ),
    export: taking(exported.extend({ format: z.enum(TABLE_FORMATS) }), (request) =>
      exportAll(murmur, request),
    ),
    report: taking(reported, ({ sweeps, ...request }) => saveReport(murmur, sweeps, request)),
    archive: taking(named.extend({ out: z.string() }), ({ sweep, out }) =>
      saveArchive(murmur, sweep, out),
    ),
    verify: taking(named.extend({ python: sourceSchema.optional() }), async ({ sweep, python }) => {
      const code = python && (await programOf(murmur, python)).code;
      return worded(await verifyWhole(murmur, sweep, code), verificationText);
    }),
    episode: taking(
      named.extend({ episode: z.string().optional() }),
      async ({ sweep, episode }) => {
        const id = episode ?? (await murmur.episodes(sweep, { limit: 1 })).episodes[0]?.episode;
        return worded(await murmur.episode(sweep, id ?? ''), episodeText);
      },
    ),
    events: taking(
      named.extend({ types: z.array(z.string()), after: z.int(), follow: z.boolean() }),
      ({ sweep, ...selection }, signal) => murmur.events(sweep, { ...selection, signal }),
    ),
  };
}
