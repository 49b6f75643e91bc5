// How a request is paid for once, by any number of workers that may die at any moment.
//
// A request is known by its hash, and the first reply that is stored for a hash stands. Retries,
// races and paired episodes are therefore one case, and results never depend on who asked. All that
// is left is not to pay for a reply that will be thrown away:
//
//   look up   A stored reply ends the call. Within a worker, equal requests join one call.
//   reserve   A row in Postgres says which worker asks. The others wait for its reply.
//   slot      The endpoint's `concurrency` is divided among the workers (lease.ts), and each
//             queues its own calls (slots.ts), behind a rate limiter and a circuit breaker for
//             each replica. The reservation comes first, so that no slot waits for Postgres to grant one.
//   ask       Unless the sweep is paused or at a limit (guard.ts). A passing fault is tried again
//             while the retry budget lasts (retry-budget.ts).
//   vacate    The next call goes out while this reply is flushed, unless it might pass a limit.
//   store     However long Postgres is away. Replies that arrive meanwhile are flushed together.
//   release   Calls in flight and unsaved replies are together at most twice the slots, and a crash
//             repeats no more than those.
//
// Slots and reservations both hang on the worker's lease. A worker that cannot renew it stops asking, a
// little later the others take over what it held, and if it comes back it reserves its calls anew.
import { randomInt } from 'node:crypto';
import { group } from 'd3-array';
import { ModelFault } from '../../adapters/models/fault.js';
import { savePassages } from '../../adapters/postgres/passages.js';
import {
  findReplies,
  insertReplies,
  usageOf,
  type StoredReply,
} from '../../adapters/postgres/replies.js';
import { findSweep, type SweepRow } from '../../adapters/postgres/sweeps.js';
import { callOf, type Call, type Reply } from '../../core/calls/call.js';
import { splitModelName } from '../../core/calls/model.js';
import type { Quoter } from '../../core/calls/passages.js';
import { deltaOf, type Prompt } from '../../core/calls/prompt-delta.js';
import { isReusable, providerIn, SET_ASIDE } from '../../core/calls/served.js';
import { messageOf } from '../../core/input/errors.js';
import { batched } from '../batched.js';
import type { Context } from '../context.js';
import { backoff, sleep, type Persist } from '../repeat.js';
import { RejectedReply, type Endpoint, type Received } from './endpoint.js';
import { Halt, type Guard } from './guard.js';
import { changesTo, keptSampling, noting, sentWith } from './kept-sampling.js';
import type { Lease } from './lease.js';
import { probeOf, type SendProbe } from './probes.js';
import type { Route } from './replicas.js';
import type { Retries } from './retry-budget.js';
import type { Slot } from './slots.js';
import { createThinkCheck, drawOf, hasUnwantedTrace } from './think-check.js';

/** What all the sweeps in one process share. */
export interface Worker {
  endpoints: ReadonlyMap<string, Endpoint>;
  lease: Lease;
  persist: Persist;
  /** Fires when no more calls are to start. */
  stopping: AbortSignal;
  /** Fires when the process is about to end, whatever is still unsaved. */
  ending: AbortSignal;
}

export interface Asker {
  home: Route['home'];
  /** A stored prompt that this one probably extends. */
  earlier: Prompt | undefined;
  /** Knows what the episode's other prompts hold. */
  quoter: Quoter;
  /** Fires, with a Halt, when the episode no longer wants its replies. */
  givenUp: AbortSignal;
}

/** Waits out passing faults. Throws a Halt, or the ModelFault that fails the episode. */
export type Ask = (call: Call, asker: Asker) => Promise<Reply>;

type Found = Awaited<ReturnType<typeof findReplies>>[number];

interface Unsaved {
  reply: StoredReply;
  quoter: Quoter;
}

const unpaid = (reply: Reply): Received => ({ reply, replica: null, milliseconds: null });

export async function askFor(
  context: Context,
  { endpoints, lease, persist, stopping, ending }: Worker,
  sweep: SweepRow,
  guard: Guard,
): Promise<Ask> {
  const { db, log, timing } = context;
  const reused = await Promise.all(sweep.reuse.map((name) => findSweep(db, 'name', name)));
  /** Where replies are looked for, in order of preference. */
  const sources = [sweep, ...reused].flatMap((source) => source?.id ?? []);

  const kept = await keptSampling(context, sweep);
  const isFirstEdition = kept !== undefined;

  /** By model, the provider that a router first answered through. */
  const providers = new Map<string, string | undefined>();
  const pin = (model: string, served: string): void =>
    void providers.set(model, providers.get(model) ?? providerIn(served));
  for (const { model, served } of await usageOf(db, sweep.id)) pin(model, served);

  const checkThinking = createThinkCheck();
  const underWay = new Map<string, Promise<Reply>>();
  /** Paid for, and refused by the database. A resume offers them to it again. */
  const unstored = new Map<string, Received>();

  async function ask(call: Call, asker: Asker): Promise<Reply> {
    const { home, givenUp } = asker;
    const known = call.forced ? unpaid(call.forced) : unstored.get(call.hash);
    if (known) return store(call, asker, known);

    let retries: Retries | undefined;
    let draw = 1;
    const tried: string[] = [];
    try {
      for (;;) {
        givenUp.throwIfAborted();
        const term = lease.term();
        const { found, isReserved } = await lookUpAndReserve(call);
        if (found?.sweep === sweep.id) return found.reply;
        if (found) return await store(call, asker, unpaid(found.reply), true);

        if (!isReserved) {
          await pass(timing.poll);
          continue;
        }

        if (call.perform) return await store(call, asker, unpaid(await call.perform()));

        const endpoint = await endpointFor(call);
        const slot = await endpoint.slots.take(sweep.id, { home, tried });
        try {
          await guard.mayPay();
          if (!lease.holds(term)) continue;

          const probe: SendProbe = async (request) => {
            const sent = probeOf(request);
            const answer = await pay(sent, asker, endpoint, slot);
            if (answer instanceof ModelFault) return answer;
            return store(sent, { ...asker, earlier: undefined }, answer);
          };
          const outcome =
            (await endpoint.tools.faultOf(call, slot.url, probe)) ??
            (await pay(drawOf(call, draw), asker, endpoint, slot));
          tried.push(slot.url);

          if (!(outcome instanceof ModelFault)) {
            const { reply } = outcome;
            const thought = !isFirstEdition && checkThinking(call.request, draw++, slot, reply);
            if (thought) {
              await setAside(call, asker, reply);
              if (thought.kind === 'lasting') await guard.pause(thought.reason);
              if (thought.kind === 'episode') throw thought;
              continue;
            }

            if (!isFirstEdition) guard.heard(call, reply);
            if (!guard.isNearLimit(call.request.model, reply)) slot.vacate();
            return await store(call, asker, outcome);
          }

          retries ??= endpoint.retryBudget.open(sweep.id, call);
          const fault = await retries.spend(outcome, slot.url, async (request) => {
            await guard.mayPay();
            return probe(request);
          });
          log.info({ call: call.hash, kind: fault.kind, ...fault.reason }, 'a call failed');
          if (fault.kind === 'lasting') await guard.pause(fault.reason);
          if (fault.kind === 'episode') throw fault;
        } finally {
          slot.release();
        }
        await pass(backoff(retries.failures));
      }
    } catch (error) {
      // A reservation whose reply is stored needs no release: it is swept up with the lease's renewal.
      await persist(() => release(call.hash), ending);
      throw error;
    } finally {
      retries?.close();
    }
  }

  // Reserving before reading leaves no gap in which a reply is stored unseen and its reservation swept up.
  const lookUpAndReserve = batched(async (calls: Call[]) => {
    const hashes = calls.map(({ hash }) => hash);
    const reserved = new Set(await lease.reserve(sweep.id, hashes));

    const rows = await findReplies(db, sources, hashes);
    rows.sort((a, b) => sources.indexOf(a.sweep) - sources.indexOf(b.sweep));
    const byHash = group(rows, ({ hash }) => hash);

    return calls.map(({ hash, request }) => {
      const serves = (row: Found): boolean =>
        row.sweep === sweep.id ||
        (isReusable(row.reply, request, context.endpoints, changesTo(request, kept)) &&
          (isFirstEdition || !hasUnwantedTrace(request, row.reply)));
      return { found: byHash.get(hash)?.find(serves), isReserved: reserved.has(hash) };
    });
  });

  const release = batched(async (hashes: string[]) => {
    await lease.release(sweep.id, hashes);
    return hashes;
  });

  async function pass(milliseconds: number): Promise<void> {
    await sleep(milliseconds, stopping);
    if (stopping.aborted) throw new Halt('wait');
    await guard.mayRun();
  }

  function endpointFor({ request }: Call): Endpoint | Promise<never> {
    const { endpoint: name } = splitModelName(request.model);
    const cause = `a worker has no endpoint "${name}"`;
    const cure = "Add it to the workers' murmur.yaml, restart them, and resume the sweep.";
    return endpoints.get(name) ?? guard.pause({ code: 'no_such_endpoint', cause, cure });
  }

  async function pay(
    call: Call,
    asker: Asker,
    endpoint: Endpoint,
    slot: Slot,
  ): Promise<Received | ModelFault> {
    const changes = changesTo(call.request, kept);
    const request = sentWith(call.request, changes);
    // A copy would write a long call's body, and hold it while the model answers.
    const sent = request === call.request ? call : { ...call, request };
    const terms = { isFirstEdition, provider: providers.get(call.request.model) };
    const outcome = await endpoint.send(sweep.id, sent, slot, asker.givenUp, terms);
    if (!(outcome instanceof ModelFault)) {
      pin(call.request.model, outcome.reply.served);
      return { ...outcome, reply: noting(outcome.reply, changes) };
    }
    if (outcome instanceof RejectedReply) await setAside(call, asker, outcome.reply);

    // The fault may be that this worker cut the call off.
    if (stopping.aborted) throw new Halt('wait');
    return outcome;
  }

  /** Like a probe, it is spend under a hash that no episode asks for. It is no version of the model. */
  async function setAside({ request }: Call, asker: Asker, reply: Reply): Promise<void> {
    const aside = callOf(request, randomInt(2 ** 31), 'rejected');
    await store(aside, asker, unpaid({ ...reply, served: SET_ASIDE }));
  }

  /** Says of each reply whether it was the first. */
  async function insert(rows: Unsaved[]): Promise<boolean[]> {
    const [replies, quoters] = [rows.map(({ reply }) => reply), rows.map(({ quoter }) => quoter)];
    await savePassages(db, sweep.id, quoters);
    const { stored, usage } = await insertReplies(db, sweep.id, replies);
    await guard.paid(usage);
    const first = new Set(stored);
    return replies.map(({ hash }) => first.has(hash));
  }
  const insertWithOthers = batched(
    insert,
    ({ reply: { suffix, reply } }) => suffix.length + reply.text.length,
  );

  /** Returns the reply that stands. */
  async function store(
    call: Call,
    { earlier, quoter }: Asker,
    answer: Received,
    reused = false,
  ): Promise<Reply> {
    const { hash, seed, request } = call;
    const delta = quoter.quote(deltaOf(call.body, earlier));
    const row = {
      quoter,
      reply: { hash, seed, model: request.model, ...delta, ...answer, reused },
    };

    // A second try goes alone, so that a reply which Postgres refuses holds up no other.
    const isFirst = await persist(
      (failures) => (failures === 0 ? insertWithOthers(row) : insert([row]).then(([is]) => is)),
      ending,
    ).catch((error: unknown) => {
      if (ending.aborted) throw new Halt('wait');
      if (!reused) unstored.set(hash, answer);
      return guard.pause({
        code: 'cannot_store',
        cause: `the database refuses a reply: ${messageOf(error)}`,
        cure: "Check the database's disk for space, then resume the sweep.",
      });
    });
    unstored.delete(hash);
    if (isFirst) return answer.reply;

    const [first] = await findReplies(db, [sweep.id], [hash]);
    // Neither stored nor there: the sweep was removed.
    if (!first) throw new Halt('paused');
    return first.reply;
  }

  function join(call: Call, asker: Asker): Promise<Reply> {
    const joined = underWay.get(call.hash);
    if (joined) {
      // The episode that asked first may be given up while this one goes on.
      return joined.catch((error: unknown) =>
        error instanceof Halt && error.outcome === 'done'
          ? join(call, asker)
          : Promise.reject(error),
      );
    }

    const reply = ask(call, asker).finally(() => underWay.delete(call.hash));
    underWay.set(call.hash, reply);
    return reply;
  }
  return join;
}
