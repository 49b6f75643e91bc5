import { sum } from 'd3-array';
import type { LRUCache } from 'lru-cache';
import { ModelFault } from '../../adapters/models/fault.js';
import {
  appendToEpisodes,
  streamAfter,
  type EpisodeAppend,
} from '../../adapters/postgres/commits.js';
import { episodesById, type EpisodeRow } from '../../adapters/postgres/episodes.js';
import { readCalls } from '../../adapters/postgres/replies.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { promptOf, type Reply } from '../../core/calls/call.js';
import { splitModelName } from '../../core/calls/model.js';
import { createQuoter, type Quoter } from '../../core/calls/passages.js';
import type { Prompt } from '../../core/calls/prompt-delta.js';
import { speakerOf, threadOf, type Replier } from '../../core/episode/round-context.js';
import { fold, MAX_ROUNDS, runRound, type RoundSetting } from '../../core/episode/round.js';
import type { Cause } from '../../core/events/cause.js';
import { isModelReplied } from '../../core/events/episode-facts.js';
import { MAX_EVENT_BYTES } from '../../core/events/event.js';
import type { Fact } from '../../core/events/fact.js';
import { upcastFacts } from '../../core/events/upcast.js';
import { InputError, messageOf } from '../../core/input/errors.js';
import { countReplies } from '../../core/replies/reply-counts.js';
import { StudyFault } from '../../core/study/fault.js';
import type { Study } from '../../core/study/study.js';
import { jsonBytes } from '../../core/values/json-size.js';
import { bytesText, excerpt } from '../../core/values/text.js';
import { batched } from '../batched.js';
import type { Ask } from '../calls/ask.js';
import type { Guard } from '../calls/guard.js';
import type { Route } from '../calls/replicas.js';
import type { Telemetry } from '../calls/telemetry.js';
import { sameStudy, settingOf, type Context } from '../context.js';
import { failEpisode } from '../sweeps/control.js';
import type { Outcome } from './window.js';

/** Each speaker's latest stored prompt. */
type Prompts = Map<string, Prompt>;

/** How far a worker has followed an episode. Only a cache: the log can always rebuild it. */
export interface Snapshot {
  head: EpisodeRow;
  state: unknown;
  prompts: Prompts;
  quoter: Quoter;
}

export interface Played {
  outcome: Outcome;
  /** Where this worker's commit left the episode, for a caller that goes straight on. */
  snapshot?: Snapshot;
}

/** Plays and commits an episode's next round. Safe to repeat, also at the same time. */
export type PlayRound = (
  episode: number,
  givenUp: AbortSignal,
  latest?: Snapshot,
) => Promise<Played>;

export interface RoundParts {
  guard: Guard;
  ask: Ask;
  telemetry: Telemetry;
  snapshots: LRUCache<number, Snapshot>;
}

export function roundsOf(
  context: Context,
  sweepId: number,
  { guard, ask, telemetry, snapshots }: RoundParts,
): PlayRound {
  const { db } = context;
  const append = batched(
    (appends: EpisodeAppend[]) => appendToEpisodes(db, sweepId, appends),
    ({ facts }) => sum(facts, (fact) => (isModelReplied(fact) ? fact.reply.length : 0)),
  );
  const headOf = batched(async (ids: number[]) => {
    const heads = new Map((await episodesById(db, ids)).map((head) => [head.id, head]));
    return ids.map((id) => heads.get(id));
  });

  function studyFor(sweep: SweepRow): Study | Promise<never> {
    try {
      return sameStudy(context, sweep);
    } catch (error) {
      const cure =
        'Give every worker the release and plugins that the sweep began with, then resume.';
      return guard.pause({ code: 'study_changed', cause: messageOf(error), cure });
    }
  }

  async function fail(sweep: SweepRow, head: EpisodeRow, cause: Cause): Promise<Played> {
    snapshots.delete(head.id);
    return { outcome: (await failEpisode(context, sweep, head, cause)) ? 'failed' : 'more' };
  }

  return async (id, givenUp, latest) => {
    const sweep = await guard.mayRun();
    const head = latest?.head ?? (await headOf(id));
    if (head?.sweep !== sweep.id) return { outcome: 'done' };
    if (head.status !== 'pending') return { outcome: head.status === 'failed' ? 'failed' : 'done' };

    const round = head.round + 1;
    const study = await studyFor(sweep);
    const setting = { study, ...(await settingOf(context, sweep, head)), round, isLive: true };

    const cached = latest ?? snapshots.get(id);
    const snapshot = cached && cached.head.seq <= head.seq ? cached : undefined;
    const { missed, prompts } = await catchUp(context, head, snapshot);

    const quoter = snapshot?.quoter ?? createQuoter();
    const calls = callsOf(ask, { prompts, quoter }, head.replicas, givenUp);
    const [result] = await Promise.allSettled([play(setting, snapshot, missed, calls.replier)]);
    // A fault counts even if the study swallowed it.
    const fault = await calls.settle();
    if (fault) return fail(sweep, head, fault.reason);
    if (result.status === 'rejected') {
      const { kind, reason } = studyFault(setting, result.reason);
      if (kind === 'lasting') return guard.pause(reason);
      if (kind === 'episode') return fail(sweep, head, reason);

      telemetry.troubled(sweep.id, reason.cause);
      return { outcome: 'more' };
    }

    const { facts, state, done } = result.value;
    const [counts, replicas] = [countReplies(facts), calls.replicas()];
    const commit = { stream: id, after: head.seq, facts, counts, round, done, replicas };
    if (!(await append(commit))) return { outcome: 'more' };

    const moved = { ...head, seq: head.seq + facts.length, round, replicas };
    const next = { head: moved, state, prompts, quoter };
    snapshots.set(id, done ? undefined : next);
    for (const fact of facts)
      if (isModelReplied(fact) && !fact.valid) telemetry.invalid(fact.model);
    await guard.committed(counts, facts);

    return done ? { outcome: 'done' } : { outcome: 'more', snapshot: next };
  };
}

/** What happened between a snapshot and the episode's head, as when other workers played those rounds. */
async function catchUp(
  { db }: Context,
  head: EpisodeRow,
  snapshot: Snapshot | undefined,
): Promise<{ missed: Fact[]; prompts: Prompts }> {
  const prompts = new Map(snapshot?.prompts);
  const known = snapshot?.head.seq ?? 0;
  if (known === head.seq) return { missed: [], prompts };

  const commits = await streamAfter(db, head.id, known);
  const missed = commits.filter(({ seq }) => seq <= head.seq).flatMap(({ facts }) => facts);

  const latest = new Map(
    missed
      .filter(isModelReplied)
      .map((fact) => [threadOf(speakerOf(fact.purpose, fact.agent)), fact.call]),
  );
  const calls = await readCalls(db, head.sweep, [...latest.values()], [...prompts.values()]);
  for (const [speaker, hash] of latest) {
    const body = calls.get(hash)?.body;
    if (body !== undefined) prompts.set(speaker, { hash, body });
  }
  return { missed, prompts };
}

interface RoundCalls {
  replier: Replier;
  /** Waits for every call to end. Gives a fault that fails the episode, and throws any other error. */
  settle(): Promise<ModelFault | undefined>;
  replicas(): EpisodeRow['replicas'];
}

/** One round's calls. `prompts` gains theirs as they are stored. */
function callsOf(
  ask: Ask,
  { prompts, quoter }: Pick<Snapshot, 'prompts' | 'quoter'>,
  replicas: EpisodeRow['replicas'],
  givenUp: AbortSignal,
): RoundCalls {
  const homes = new Map<string, Route['home']>(
    Object.entries(replicas).map(([endpoint, url]) => [endpoint, { url }]),
  );
  const asked: Promise<Reply>[] = [];

  return {
    async replier(call) {
      const { endpoint } = splitModelName(call.request.model);
      const home = homes.get(endpoint) ?? { url: undefined };
      homes.set(endpoint, home);

      const thread = threadOf(call.speaker);
      const reply = ask(call, { home, earlier: prompts.get(thread), quoter, givenUp });
      asked.push(reply);
      await reply;
      prompts.set(thread, promptOf(call));
      return reply;
    },

    async settle() {
      const errors: unknown[] = [];
      while (asked.length > 0) {
        for (const call of await Promise.allSettled(asked.splice(0))) {
          // A recorded function's fault reaches the round through the study.
          if (call.status === 'rejected' && !(call.reason instanceof StudyFault))
            errors.push(call.reason);
        }
      }
      const fault = errors.find((error) => error instanceof ModelFault);
      if (!fault && errors.length > 0) throw errors[0];
      return fault;
    },

    replicas: () =>
      Object.fromEntries([...homes].flatMap(([name, { url }]) => (url ? [[name, url]] : []))),
  };
}

/** All of a round that is the study's code, so that whatever it throws is the study's fault. */
async function play(
  setting: RoundSetting,
  snapshot: Snapshot | undefined,
  missed: Fact[],
  replier: Replier,
): ReturnType<typeof runRound> {
  const { study, episode, round } = setting;
  if (round > MAX_ROUNDS) throw new Error(`the episode did not end within ${MAX_ROUNDS} rounds`);

  const known = snapshot ? snapshot.state : study.initial(episode);
  const played = await runRound(setting, fold(study, known, upcastFacts(study, missed)), replier);

  const large = played.facts.find((fact) => jsonBytes(fact) > MAX_EVENT_BYTES);
  if (large) throw new Error(`"${large.type}" takes more than ${bytesText(MAX_EVENT_BYTES)}`);
  return played;
}

function studyFault({ study, round }: RoundSetting, error: unknown): StudyFault {
  if (error instanceof StudyFault) return error;

  return new StudyFault('episode', {
    code: 'study_error',
    cause: `${study.name} failed in round ${round}: ${excerpt(messageOf(error), 400)}`,
    cure:
      error instanceof InputError
        ? 'Mend the sweep file, and run it under a new name with "reuse" of this sweep; or give up on the episode.'
        : "Mend the study's code and resume, or give up on the episode.",
  });
}
