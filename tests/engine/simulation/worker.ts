import { pino } from 'pino';
import { Registry } from 'prom-client';
import { passing } from '../../../adapters/models/fault.js';
import type { Database } from '../../../adapters/postgres/database.js';
import { callOf, type ChatRequest } from '../../../core/calls/call.js';
import type { Random } from '../../../core/values/random.js';
import { createContext, type Setup } from '../../../engine/context.js';
import { createPlayer } from '../../../engine/play/player.js';
import { validReply } from '../../support/model-server.js';
import { after, type Clock } from './clock.js';

export const LEASE = 1000;

/** What the workers of one schedule share. */
export interface World {
  setup: Setup;
  db: Database;
  clock: Clock;
  random: Random;
  /** Hears of each request as the model server gets it. Ends when that has its reply. */
  serve(hash: string, worker: SimulatedWorker): Promise<void>;
}

/** One reply in eight cannot be read, so that its question is asked again. */
function replyTo(request: ChatRequest, seed: number, hash: string) {
  const text = parseInt(hash[0], 16) < 2 ? 'Hm.' : validReply(request as never, [seed, hash]);
  return { text, finish: 'stop', input_tokens: 10, output_tokens: 5, served: 'small' };
}

/**
 * A real player, whose every exchange with Postgres and the model server can be delayed or lost,
 * on the way there or back. A transaction is one exchange.
 */
export function startWorker({ setup, db, clock, random, serve }: World, id: string) {
  const state = {
    isDead: false,
    frozenUntil: 0,
    /** Postgres cannot be reached until then. */
    cutUntil: 0,
    /** Rises when the connections to the model server break. */
    resets: 0,
    /** The requests that it has sent, and whose replies it has not stored. */
    unstored: new Set<string>(),
  };

  async function awake() {
    while (Date.now() < state.frozenUntil) await after(state.frozenUntil - Date.now());
    if (state.isDead) await new Promise(() => {});
  }

  async function exchange<T>(work: () => Promise<T>, trips = 1) {
    const travel = () => after(trips * random.integer(1, LEASE / 50));
    await awake();
    await travel();
    const isSent = Date.now() >= state.cutUntil;
    const result = isSent && (await clock.outside(work()));

    await travel();
    await awake();
    if (!isSent || Date.now() < state.cutUntil) throw new Error('the connection was lost');
    return result as T;
  }

  const link: Database = {
    ...db,
    transaction: (work) => exchange(() => db.transaction(work), 4),
    query: (text, params) =>
      exchange(() => {
        if (text.includes('insert into murmur.replies'))
          for (const { hash } of JSON.parse(params?.[1] as string)) state.unstored.delete(hash);
        return db.query(text, params);
      }),
  };

  async function chat(_: string, request: ChatRequest, seed: number) {
    const [{ hash }, { resets }] = [callOf(request, seed, ''), state];
    state.unstored.add(hash);
    await awake();
    await serve(hash, worker);
    await awake();

    if (state.resets === resets) return replyTo(request, seed, hash);
    state.unstored.delete(hash);
    throw passing('unreachable', 'the connection was reset');
  }

  const player = createPlayer(createContext(setup, link, pino({ level: 'silent' })), {
    id,
    registry: new Registry(),
    connect: () => ({ server: () => ({ chat }) as never, close: async () => {} }),
  });
  const worker = Object.assign(state, { player });
  return worker;
}
export type SimulatedWorker = ReturnType<typeof startWorker>;
