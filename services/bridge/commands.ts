import { EventEmitter, on } from 'node:events';
import { z } from 'zod';
import { TABLE_FORMATS } from '../../adapters/files/write-table.js';
import { forkRequestSchema } from '../../core/fork/request.js';
import { NotFoundError } from '../../core/input/errors.js';
import { parseInput } from '../../core/input/parse-input.js';
import { scoreRequestSchema } from '../../core/score/score.js';
import { earlierSizeSchema } from '../../core/sweep/earlier-size.js';
import { limitsSchema } from '../../core/sweep/file.js';
import type { Status } from '../../core/views/status.js';
import { routeOf, type Operation } from '../api/operation.js';
import { operations } from '../api/operations.js';
import { exportAll, exportTable, gapsOf, tableNames } from '../cli/export-tables.js';
import { episodeText } from '../cli/print/episode.js';
import { forkPlanText } from '../cli/print/fork-plan.js';
import { planText } from '../cli/print/plan.js';
import { progressText, statusText } from '../cli/print/status.js';
import { hasData } from '../cli/session.js';
import { inputOf } from '../client/ask.js';
import type { Murmur } from '../client/connect.js';
import { startFork } from '../client/run-fork.js';
import { planFile, resume, submitFile, watchSweep } from '../client/run-sweep.js';
import { startScore } from '../client/score-sweep.js';
import { givenSweepSchema, readGivenSweep } from './given-sweep.js';

/** `signal` fires when Python no longer listens. */
export type Command = (input: unknown, signal: AbortSignal) => AsyncIterable<unknown>;

function many<T>(
  schema: z.ZodType<T>,
  work: (input: T, signal: AbortSignal) => AsyncIterable<unknown>,
): Command {
  return (input, signal) => work(parseInput(schema, input), signal);
}

function one<T>(schema: z.ZodType<T>, work: (input: T) => Promise<unknown>): Command {
  return many(schema, async function* (input) {
    yield await work(input);
  });
}

const options = z.record(z.string(), z.unknown());
const named = z.object({ sweep: z.string() });
const scoring = scoreRequestSchema
  .extend(named.shape)
  .transform(({ judge, ...score }) => ({ ...score, judge: { ...judge } }));

/** A result, with the words that the CLI has for it. */
function worded<T>(result: T, words: (result: T) => string): T & { text: string } {
  return { ...result, text: words(result) };
}

function shown(status: Status): object {
  return { ...worded(status, statusText), progress: progressText(status), gaps: gapsOf(status) };
}

/** Each status of a sweep while it runs, and the one that it ends with. */
async function* statuses(
  murmur: Murmur,
  name: string,
  signal: AbortSignal,
): AsyncGenerator<object> {
  let latest = await murmur.status(name);
  const news = new EventEmitter();
  const heard = on(news, 'status', { close: ['end'] });

  const ended = watchSweep(murmur, latest, {
    signal,
    onStatus: (status) => news.emit('status', (latest = status)),
    onTrouble: (message) => news.emit('status', { ...latest, waiting: [message] }),
  });
  ended.then(
    (status) => news.emit('status', status) && news.emit('end'),
    (error: unknown) => news.listenerCount('error') > 0 && news.emit('error', error),
  );
  for await (const [status] of heard) yield shown(status);
}

/** Passes Python's arguments on to an operation of the API. `finish` may add to its answer. */
function passedOn<Output>(
  murmur: Murmur,
  operation: Operation & { output: z.ZodType<Output> },
  finish: (answer: Output) => unknown = (answer) => answer,
): Command {
  return one(options, async (given) => {
    // Checked here, since a query would turn a value of the wrong type into text.
    if (operation.input) parseInput(operation.input, inputOf(routeOf(operation).path, given));
    return finish(await murmur.ask(operation, given));
  });
}

/** Every operation of the API by its name, and then what takes more than passing on. */
export function commandsOf(murmur: Murmur): Record<string, Command> {
  const plain = Object.entries<Operation>(operations).map(
    ([name, operation]): [string, Command] => [name, passedOn(murmur, operation)],
  );

  return {
    ...Object.fromEntries(plain),

    plan: one(givenSweepSchema.extend({ prompts: z.boolean() }), async ({ prompts, ...given }) =>
      worded(await planFile(murmur, await readGivenSweep(given), { prompts }), planText),
    ),
    planFork: passedOn(murmur, operations.planFork, (plan) => worded(plan, forkPlanText)),
    planScore: one(scoring, async ({ sweep, ...score }) =>
      worded(await murmur.planScore(sweep, { ...score, prompts: true }), planText),
    ),

    run: one(givenSweepSchema, async (given) => submitFile(murmur, await readGivenSweep(given))),
    fork: one(forkRequestSchema.extend(named.shape), ({ sweep, ...request }) =>
      startFork(murmur, sweep, request),
    ),
    score: one(scoring, ({ sweep, ...score }) => startScore(murmur, sweep, score)),
    resume: one(named.extend({ limits: limitsSchema.optional() }), async ({ sweep, limits }) =>
      resume(murmur, await murmur.status(sweep), limits),
    ),
    watch: many(named, ({ sweep }, signal) => statuses(murmur, sweep, signal)),

    status: one(named, async ({ sweep }) => {
      if (hasData(murmur)) return shown(await murmur.status(sweep));
      throw new NotFoundError(`there is no sweep in ${murmur.folder?.home}`);
    }),
    sweeps: one(z.unknown(), async () =>
      hasData(murmur) ? (await murmur.statuses()).map(({ name }) => name) : [],
    ),
    /** The sweeps that would stop with this process. */
    hosted: one(z.unknown(), async () =>
      (murmur.folder?.isHolder() ? await murmur.statuses() : []).flatMap(({ name, state }) =>
        state === 'running' ? [name] : [],
      ),
    ),

    power: passedOn(murmur, operations.power, async (power) => {
      const { powerText } = await import('../cli/print/power.js');
      return worded(power, powerText);
    }),

    tables: one(named, ({ sweep }) => tableNames(murmur, sweep)),
    table: one(
      named.extend({ table: z.string(), options, prompts: z.boolean(), out: z.string() }),
      (request) => exportTable(murmur, { ...request, format: 'parquet' }),
    ),
    export: one(
      named.extend({
        format: z.enum(TABLE_FORMATS),
        options,
        prompts: z.boolean(),
        out: z.string(),
      }),
      (request) => exportAll(murmur, request),
    ),
    report: one(
      earlierSizeSchema.extend({ sweeps: z.array(z.string()), options, out: z.string() }),
      async ({ sweeps, options, out, ...size }) => {
        const { writeReport } = await import('../../report/write-report.js');
        const report = await murmur.report(sweeps, options, size);
        const { findings, warnings } = report;
        return { path: await writeReport(report, out), findings, warnings };
      },
    ),
    episode: one(named.extend({ episode: z.string().optional() }), async ({ sweep, episode }) => {
      const id = episode ?? (await murmur.episodes(sweep, { limit: 1 })).episodes[0]?.episode;
      return worded(await murmur.episode(sweep, id ?? ''), episodeText);
    }),
    events: many(
      named.extend({ types: z.array(z.string()), after: z.int(), follow: z.boolean() }),
      ({ sweep, ...selection }, signal) => murmur.events(sweep, { ...selection, signal }),
    ),
  };
}
