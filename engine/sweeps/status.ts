import { least, sum } from 'd3-array';
import { parkedOf } from '../../adapters/postgres/applied.js';
import { failuresOf } from '../../adapters/postgres/episodes.js';
import { usageOf } from '../../adapters/postgres/replies.js';
import { replyCountsOf } from '../../adapters/postgres/reply-counts.js';
import { listSweeps, pendingOf, type SweepRow } from '../../adapters/postgres/sweeps.js';
import { liveWorkers } from '../../adapters/postgres/workers.js';
import {
  changedModels,
  setAsideModels,
  priced,
  totalsOf,
  type Usage,
} from '../../core/calls/spend.js';
import { messageOf } from '../../core/input/errors.js';
import { replyWarnings, type ReplyCount } from '../../core/replies/reply-counts.js';
import { counted } from '../../core/values/text.js';
import type { Status } from '../../core/views/status.js';
import type { Context, Runner } from '../context.js';
import { isLookDue, stoppingOf } from '../stopping/state.js';

/** Events that may be on their way to Kafka or the tables before `status` remarks on it. */
const USUAL_LAG = 20_000;

const EARLIER_WORKERS =
  "workers of an earlier release still run; stop them, and this release's take their sweeps over";

function stateOf(
  sweep: SweepRow,
  { hasWork, running, parked }: Record<'hasWork' | 'running' | 'parked', boolean>,
): Status['state'] {
  if (hasWork) {
    if (sweep.paused) return 'paused';
    return running ? 'running' : 'stopped';
  }
  if (sweep.projected < sweep.position) return 'running';
  return sweep.failed > 0 || parked ? 'failed' : 'complete';
}

function paceOf(sweep: SweepRow, calls: number): Status['pace'] {
  if (!sweep.pace) return null;

  const seconds = Math.max(1, Date.now() - sweep.pace.since) / 1000;
  const episodes = (sweep.completed - sweep.pace.completed) / seconds;
  return {
    episodes_per_second: episodes,
    calls_per_second: (calls - sweep.pace.calls) / seconds,
    seconds_left: episodes > 0 ? pendingOf(sweep) / episodes : null,
  };
}

/** What a reader of this sweep's results has to know. */
export function warningsOf(sweep: SweepRow, usage: Usage[], replies: ReplyCount[]): string[] {
  const unmetered = usage
    .filter((row) => row.unmetered > 0)
    .map(
      (row) =>
        `${row.model} reported no token counts for ${counted(row.unmetered, 'call')}, so tokens and cost are too low.`,
    );
  return [
    ...sweep.warnings,
    ...changedModels(usage),
    ...setAsideModels(usage),
    ...unmetered,
    ...replyWarnings(replies),
  ];
}

export async function statusOf(context: Context, runner: Runner, sweep: SweepRow): Promise<Status> {
  const { db } = context;
  const { total, completed, failed, abandoned } = sweep;
  const pending = pendingOf(sweep);
  const waiting: string[] = [];

  const workers = await liveWorkers(db);
  const activity = workers.flatMap((worker) => worker.activity[sweep.id] ?? []);

  /** Where Temporal cannot say, the workers' calls do. */
  function unreachable(error: unknown): boolean {
    waiting.push(messageOf(error));
    return activity.some(({ calls }) => calls > 0);
  }
  const parked = await parkedOf(db, sweep.id);
  const hasWork = pending > 0 || (parked.length === 0 && (await isLookDue(context, sweep)));
  const running = hasWork && !sweep.paused && (await runner.isRunning(sweep).catch(unreachable));

  const state = stateOf(sweep, { hasWork, running, parked: parked.length > 0 });
  const usage = await usageOf(db, sweep.id);
  const replies = await replyCountsOf(db, sweep.id);
  const spend = priced(context.endpoints, usage);
  const totals = totalsOf(spend);

  const oldest = least(
    activity.flatMap((entry) => entry.oldest ?? []),
    ({ since }) => since,
  );

  const lag = {
    relay: runner.publishes ? sweep.position - sweep.relayed : null,
    projector: sweep.position - sweep.projected,
  };

  if (running && workers.length === 0 && runner.publishes) waiting.push('no worker is running');
  if (running && workers.some(({ isEarlier }) => isEarlier)) waiting.push(EARLIER_WORKERS);
  if (running) waiting.push(...new Set(activity.flatMap(({ trouble }) => trouble ?? [])));
  if (state === 'running' && lag.projector > (pending > 0 ? USUAL_LAG : 0)) {
    const stage = (lag.relay ?? 0) * 2 > lag.projector ? 'the relay and Kafka' : 'the projector';
    waiting.push(`the tables are waiting for ${stage}`);
  }

  const { parent, kind } = sweep;
  return {
    name: sweep.name,
    study: sweep.study,
    created: sweep.created.toISOString(),
    ...(parent && kind !== 'design' && { parent: { sweep: parent, kind } }),
    state,
    episodes: { total, completed, pending, failed, abandoned },
    stop: await stoppingOf(context, sweep),
    pace: state === 'running' ? paceOf(sweep, totals.calls) : null,
    spend,
    replies,
    totals,
    limits: sweep.limits,
    paused: state === 'paused' ? sweep.paused : null,
    failures: failed > 0 ? await failuresOf(db, sweep.id) : [],
    parked: parked.slice(0, 20),
    in_flight: {
      calls: sum(activity, ({ calls }) => calls),
      oldest: oldest
        ? {
            model: oldest.model,
            replica: oldest.replica,
            seconds: (Date.now() - oldest.since) / 1000,
          }
        : null,
    },
    events: sweep.position,
    lag,
    waiting,
    warnings: warningsOf(sweep, usage, replies),
  };
}

export async function allStatuses(context: Context, runner: Runner): Promise<Status[]> {
  return Promise.all(
    (await listSweeps(context.db)).map((sweep) => statusOf(context, runner, sweep)),
  );
}
