import { setTimeout } from 'node:timers/promises';
import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { setRelayed } from '../../adapters/postgres/relayed.js';
import { listSweeps, type SweepRow } from '../../adapters/postgres/sweeps.js';
import { InputError } from '../../core/input/errors.js';
import { VERSION } from '../../core/version.js';
import type { Status } from '../../core/views/status.js';
import { sweepNamed } from '../../engine/context.js';
import { forkSweep, planFork } from '../../engine/forks/fork-sweep.js';
import { summariseCells } from '../../engine/results/cells.js';
import {
  episodeNamed,
  findEpisodes,
  viewCall,
  viewEpisode,
} from '../../engine/results/episodes.js';
import { eventsAfter, eventTypesFor } from '../../engine/results/events.js';
import { addLabels, labelSheet } from '../../engine/results/labels.js';
import { readTablePage } from '../../engine/results/read-table.js';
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
import { childrenOf } from '../../engine/sweeps/origin.js';
import { planChecked, planWithLog } from '../../engine/sweeps/plan.js';
import { statusOf } from '../../engine/sweeps/status.js';
import { resumeSweep, submitChecked, submitSweep } from '../../engine/sweeps/submit.js';
import { rebuild } from '../../engine/tables/rebuild.js';
import { roleOf } from './access.js';
import { createAnalyser } from './analyser.js';
import { checkCursor } from './event-stream.js';
import type { Operation, PathOf } from './operation.js';
import type { Operations } from './operations.js';
import type { ApiParts } from './parts.js';

/** What a handler is given: the values in the path, and the parsed input. */
export type Parsed<O extends Operation> = PathOf<O> & z.output<O['input']>;

export type Handlers = {
  [Name in keyof Operations]: (
    parsed: Parsed<Operations[Name]>,
    request: FastifyRequest,
  ) => Promise<z.output<Operations[Name]['output']>>;
};

export function handlersOf({ context, runner, tokens, unset, checkServices }: ApiParts): Handlers {
  const { analyse, power } = createAnalyser(context);
  const named = (name: string): Promise<SweepRow> => sweepNamed(context, name);
  const status = (sweep: SweepRow): Promise<Status> => statusOf(context, runner, sweep);

  async function oneOrAll(name: string | undefined): Promise<SweepRow[]> {
    if (name === undefined) return listSweeps(context.db);

    const sweep = await named(name);
    return [sweep, ...(await scoresOf(context.db, sweep)).map((score) => score.sweep)];
  }

  return {
    plan: (submission) => planWithLog(context, submission),
    submit: async (submission) => status(await submitSweep(context, runner, submission)),
    status: async ({ sweep }) => status(await named(sweep)),

    async statuses({ after = '', limit, parent }) {
      const all = await (parent ? childrenOf(context.db, parent) : listSweeps(context.db));
      const rest = all.filter(({ name }) => name > after);
      const sweeps = await Promise.all(rest.slice(0, limit).map(status));
      return { sweeps, next: rest.length > limit ? (sweeps.at(-1)?.name ?? null) : null };
    },

    async pause({ sweep }) {
      await pauseSweep(context, await named(sweep), BY_OPERATOR);
      // Once this answers, every worker has heard, and no further call goes out.
      await setTimeout(context.timing.fresh);
      return status(await named(sweep));
    },

    async resume({ sweep, limits }) {
      await resumeSweep(context, runner, await named(sweep), limits);
      return status(await named(sweep));
    },

    async abandon({ sweep: name, episode }) {
      const sweep = await named(name);
      await abandonEpisode(context, sweep, await episodeNamed(context, sweep, episode));
      return status(await named(name));
    },

    async remove({ sweep }) {
      await removeSweep(context, await named(sweep));
      return { removed: sweep };
    },

    planFork: ({ sweep, ...fork }) => planFork(context, sweep, fork),
    fork: async ({ sweep, ...fork }) => status(await forkSweep(context, runner, sweep, fork)),

    cells: async ({ sweep }) => summariseCells(context, await named(sweep)),
    episodes: async ({ sweep, ...page }) => findEpisodes(context, await named(sweep), page),
    call: async ({ sweep, call }) => viewCall(context, await named(sweep), call),
    power: async ({ sweep, ...query }) => power(await named(sweep), query),
    labelSheet: async ({ sweep, ...sample }) => labelSheet(context, await named(sweep), sample),
    addLabels: async ({ sweep, ...sheet }) => addLabels(context, await named(sweep), sheet),

    async episode({ sweep: name, episode }) {
      const sweep = await named(name);
      return viewEpisode(context, sweep, await episodeNamed(context, sweep, episode));
    },

    async table({ sweep: name, table, options, ...page }) {
      const sweep = await named(name);
      return readTablePage(context, sweep, table, {
        ...page,
        analyse: () => analyse([sweep], options, {}),
      });
    },

    async report({ sweep, with: others, options, ...size }) {
      const first = await named(sweep);
      return analyse([first, ...(await Promise.all(others.map(named)))], options, size);
    },

    async planScore({ sweep, prompts, ...score }) {
      const checked = await checkScore(context, await named(sweep), score);
      return { ...(await planChecked(context, checked, { prompts })), first_item: null };
    },

    async score({ sweep, ...score }) {
      const checked = await checkScore(context, await named(sweep), score);
      return status(await submitChecked(context, runner, checked));
    },

    async events({ sweep: name, type, ...page }) {
      const sweep = await named(name);
      checkCursor(sweep, page.after);
      return eventsAfter(context, sweep, { ...page, types: eventTypesFor(context, sweep, type) });
    },

    about: async (_nothing, request) => ({
      version: VERSION,
      role: roleOf(request, tokens) ?? 'reader',
      studies: context.studies.map(({ name }) => name),
    }),
    doctor: async () => ({
      checks: (await Promise.all([checkServices(), checkEndpoints(context, unset)])).flat(),
    }),
    models: () => servedModels(context, unset),
    verify: async ({ sweep, after }) => verifyWithScores(context, await named(sweep), after),
    rebuild: async ({ sweep }) => ({ sweeps: await rebuild(context, await oneOrAll(sweep)) }),

    async republish({ sweep }) {
      if (!runner.publishes)
        throw new InputError('embedded mode has no Kafka; set MURMUR_URL to reach a cluster');

      const sweeps = await oneOrAll(sweep);
      for (const { id } of sweeps) await setRelayed(context.db, id, 0);
      return { sweeps: sweeps.map(({ name }) => name) };
    },
  };
}
