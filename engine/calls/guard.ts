import { sum } from 'd3-array';
import { usageOf } from '../../adapters/postgres/replies.js';
import { replyCountsOf } from '../../adapters/postgres/reply-counts.js';
import { findSweep, type SweepRow } from '../../adapters/postgres/sweeps.js';
import type { Call, Reply } from '../../core/calls/call.js';
import { isComparedAcrossServers } from '../../core/calls/compared-servers.js';
import { limitReached, modelChange, priced, type Usage } from '../../core/calls/spend.js';
import type { Cause } from '../../core/events/cause.js';
import type { Fact } from '../../core/events/fact.js';
import { tooManyUnusable, type ReplyCount } from '../../core/replies/reply-counts.js';
import { hasUnusable } from '../../core/replies/reply-shares.js';
import type { Context } from '../context.js';
import { pauseSweep } from '../sweeps/control.js';
import { watchObedience, type FreeModel } from './obedience.js';

/** Calls in flight and replies not yet stored, together. A crash repeats no more than these. */
export const AT_RISK_PER_SLOT = 2;

/** Ends a round early, through nobody's fault: the sweep is paused, the episode given up, or this worker cannot go on. */
export class Halt extends Error {
  override readonly name = 'Halt';

  constructor(readonly outcome: 'paused' | 'done' | 'wait') {
    super(outcome);
  }
}

/** One worker's view of whether a sweep may go on. Its checks throw a Halt when it may not. */
export interface Guard {
  /** The sweep, unless it is paused or gone. */
  mayRun(): Promise<SweepRow>;
  /** As `mayRun`, and pauses the sweep if it has reached a limit. */
  mayPay(): Promise<void>;
  /** Whether as many more replies like this one as can be unsaved at once would reach a limit. */
  isNearLimit(model: string, reply: Reply): boolean;
  /** Takes in the totals that storing replies returned, and pauses the sweep if a model has changed. */
  paid(usage: (Usage & { first: boolean })[]): Promise<void>;
  /** Hears of a reply as it arrives. */
  heard(call: Call, reply: Reply): void;
  /** Hears of a committed round, and pauses the sweep if a model's replies are nearly all of no use, or show a setting ignored. */
  committed(counts: ReplyCount[], facts: Fact[]): Promise<void>;
  pause(cause: Cause): Promise<never>;
}

const isLimited = ({ limits }: SweepRow): boolean =>
  limits.calls !== undefined || limits.tokens !== undefined || limits.cost !== undefined;

export function createGuard(context: Context, creation: string, isAlone: boolean): Guard {
  const { db, log, timing } = context;
  const usage = new Map<string, Usage>();
  const obedience = watchObedience();
  /** By model, the sweep's cells when it was last let go without its schema. */
  const excused = new Map<string, unknown>();
  let sweep: SweepRow | undefined;
  let readAt = -Infinity;
  let reading: Promise<void> | undefined;
  let pausing: Promise<void> | undefined;

  function count(rows: Usage[]): void {
    for (const row of rows) {
      const key = `${row.model} ${row.served}`;
      if (row.calls >= (usage.get(key)?.calls ?? 0)) usage.set(key, row);
    }
  }

  async function read(): Promise<void> {
    const startedAt = Date.now();
    const row = await findSweep(db, 'creation', creation);
    if (row && isLimited(row)) count(await usageOf(db, row.id));
    [sweep, readAt] = [row, startedAt];
  }

  const refresh = (): Promise<void> => (reading ??= read().finally(() => (reading = undefined)));

  async function mayRun(): Promise<SweepRow> {
    if (pausing) await pausing;
    const age = Date.now() - readAt;

    // A pause is never taken from memory: the sweep may have been resumed since.
    if (sweep?.paused !== null || age > timing.fresh) await refresh();
    // Reading ahead spares the calls that hold slots a wait. A failure shows in the read above.
    else if (age > timing.fresh / 2) refresh().catch(() => {});

    if (sweep?.paused !== null) throw new Halt('paused');
    return sweep;
  }

  function paused(cause: Cause): Promise<void> {
    return (pausing ??= (async () => {
      await refresh();
      if (sweep) await pauseSweep(context, sweep, cause);
      await read();
    })().finally(() => (pausing = undefined)));
  }

  async function pause(cause: Cause): Promise<never> {
    await paused(cause);
    throw new Halt('paused');
  }

  /** Readable replies are sound without a schema, unless another arm may be held to one. */
  async function unevenSchema(current: SweepRow, free: FreeModel[]): Promise<Cause | undefined> {
    for (const { model, cause } of free) {
      const { cells } = await context.definitionOf(current);
      if (excused.get(model) === cells) continue;
      if (isComparedAcrossServers(model, [...cells.values()])) return cause;

      if (!excused.has(model)) log.warn({ sweep: current.name }, cause.cause);
      excused.set(model, cells);
    }
    return undefined;
  }

  const overLimit = (current: SweepRow, more: Usage[] = []): Cause | null =>
    isLimited(current)
      ? limitReached(current.limits, priced(context.endpoints, [...usage.values(), ...more]))
      : null;

  return {
    mayRun,
    pause,
    heard: obedience.heard,
    async mayPay() {
      if (!overLimit(await mayRun())) return;

      // The limit may have been raised.
      await refresh();
      const cause = overLimit(await mayRun());
      if (cause) await pause(cause);
    },
    isNearLimit(model, reply) {
      if (!sweep || !isLimited(sweep)) return false;

      const { served, input_tokens, output_tokens } = reply;
      const { cached_tokens = 0, cache_write_tokens = 0 } = reply;
      const calls = AT_RISK_PER_SLOT * sum(context.endpoints.values(), (it) => it.concurrency);
      const unsaved: Usage = {
        model,
        served,
        calls,
        reused: 0,
        unmetered: input_tokens === null || output_tokens === null ? calls : 0,
        input_tokens: calls * (input_tokens ?? 0),
        // The others may all miss the cache.
        cached_tokens: 0,
        cache_write_tokens: calls * (cached_tokens + cache_write_tokens),
        output_tokens: calls * (output_tokens ?? 0),
      };
      return overLimit(sweep, [unsaved]) !== null;
    },
    async paid(rows) {
      count(rows);
      // These are the totals of the batch's models alone, and other workers may be paying for others.
      if (!isAlone && sweep && isLimited(sweep)) readAt = -Infinity;

      // Only the first reply of a version pauses, so resuming accepts it.
      const fresh = rows.filter(({ first }) => first);
      const cause = sweep && fresh.length > 0 && modelChange(fresh, await usageOf(db, sweep.id));
      if (cause) await paused(cause);
    },
    async committed(counts, facts) {
      const ignored = obedience.thinkIgnored();
      const free = obedience.freeIn(facts);
      if (!sweep || sweep.limits.unusable === 1) return;

      const unusable =
        counts.some(hasUnusable) &&
        tooManyUnusable(sweep.limits, await replyCountsOf(db, sweep.id));
      const cause = unusable || ignored || (await unevenSchema(sweep, free));
      if (cause) await pause(cause);
    },
  };
}
