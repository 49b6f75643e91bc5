import { hashOf, type Reply } from '../calls/call.js';
import { isSaid } from '../calls/kinds.js';
import { isEngineFact, isModelReplied, type ModelReplied } from '../events/episode-facts.js';
import type { Fact } from '../events/fact.js';
import { filledFrom, upcastFacts } from '../events/upcast.js';
import { messageOf } from '../input/errors.js';
import { isCut } from '../replies/ending.js';
import { withoutThinking } from '../replies/thinking.js';
import { canonical } from '../values/hash.js';
import { excerpt } from '../values/text.js';
import { readingOf, toldOf, type Replier } from './round-context.js';
import { fold, runRound, type RoundSetting } from './round.js';

export type StoredCalls = ReadonlyMap<string, { seed: number; body: string; reply: Reply }>;

/** Consecutive rounds of an episode, with the calls that they made. */
export interface LogPart {
  rounds: Fact[][];
  calls: StoredCalls;
}

/** A whole number, or a JSON object of whole numbers and single words: there is one way to read it. */
const PLAIN = /^\s*(-?\d+|\{(\s*"\w+"\s*:\s*(-?\d+|"[a-z]+")\s*,?)+\})\s*$/i;

/** Shows two values from where they part. */
function contrast(stored: unknown, expected: unknown): string {
  const [a, b] = [canonical(stored), canonical(expected)];
  const parting = Math.max(0, a.split('').findIndex((unit, at) => unit !== b[at]) - 30);
  return `it has …${excerpt(a.slice(parting), 90)} in place of …${excerpt(b.slice(parting), 90)}`;
}

/** Throws unless the log tells of this call what is stored with it. No reader has a say in that. */
function checkCall(fact: ModelReplied, calls: StoredCalls): void {
  const stored = calls.get(fact.call);
  if (!stored) throw new Error(`call ${fact.call} of round ${fact.round} has no stored reply`);
  if (!fact.call.endsWith(hashOf(stored.seed, stored.body))) {
    throw new Error(`the stored prompt of call ${fact.call} is not the one that was sent`);
  }

  const expected = { ...fact, ...toldOf(stored.reply) };
  if (canonical(fact) !== canonical(expected)) {
    throw new Error(
      `round ${fact.round} in the log differs from its stored reply: ${contrast(fact, expected)}`,
    );
  }
}

/** The first release kept no digest of a reading, so there the reply itself has to tell. */
function isReadAnew(logged: ModelReplied, now: ModelReplied): boolean {
  if (logged.reading !== undefined) return logged.reading !== now.reading;
  if (logged.valid !== now.valid) return true;

  const text = logged.reply.trim();
  if (withoutThinking(text) !== text || isCut(logged.finish)) return true;

  const isSpeech = now.reading === readingOf(text, text);
  return logged.valid && isSaid(logged) && !isSpeech && !PLAIN.test(text);
}

/** The fields that later releases added to the engine's facts are no difference. */
function comparable(logged: Fact[], played: Fact[]): unknown[] {
  return logged.map((fact, at) =>
    isEngineFact(fact) && played[at]?.type === fact.type ? filledFrom(fact, played[at]) : fact,
  );
}

/** Says how today's reader differs, if that explains another outcome. Throws on any other difference. */
async function replayRound(
  setting: RoundSetting,
  state: unknown,
  logged: Fact[],
  calls: StoredCalls,
): Promise<string | undefined> {
  const { round } = setting;
  const before = new Map(logged.filter(isModelReplied).map((fact) => [fact.call, fact]));

  const read: ModelReplied[] = [];
  let readUntilMiss: ModelReplied[] | undefined;
  const replier: Replier = async ({ hash, speaker }) => {
    const call = calls.get(hash);
    if (call) return call.reply;

    readUntilMiss ??= [...read];
    throw new Error(`round ${round} makes a prompt for ${speaker} that has no stored reply`);
  };

  const difference = await runRound(setting, state, replier, read).then(({ facts }) => {
    // The usual case, and several times as quick to tell.
    if (JSON.stringify(logged) === JSON.stringify(facts)) return undefined;

    const expected = comparable(logged, facts);
    if (canonical(expected) === canonical(facts)) return undefined;

    // A reading's digest tells a person nothing, so the study's own facts are shown where they differ.
    const [was, now] = [logged, facts].map((all) => all.filter((fact) => !isEngineFact(fact)));
    const shown =
      canonical(was) === canonical(now) ? contrast(expected, facts) : contrast(was, now);
    return `round ${round} in the log differs from its replay: ${shown}`;
  }, messageOf);
  if (difference === undefined) return undefined;

  // Only a reply that came before a new prompt can be its cause.
  const suspects = (readUntilMiss ?? read).flatMap((now) => {
    const fact = before.get(now.call);
    return fact && isReadAnew(fact, now) ? [{ fact, isSure: fact.valid !== now.valid }] : [];
  });
  const { fact } = suspects.find(({ isSure }) => isSure) ?? suspects[0] ?? {};
  if (!fact) throw new Error(difference);

  const which = suspects.length > 1 ? 'replies such as' : 'the reply';
  return `with today's reading of ${which} ${JSON.stringify(excerpt(fact.reply, 120))}, ${difference}`;
}

/**
 * Plays an episode again from its stored replies, each round from the state that the log gives, since
 * committed rounds stand. Returns the rounds that today's reader would decide otherwise, and throws
 * on damage or on changed prompts and rules. A user's code is played only `withCode`.
 */
export async function replayEpisode(
  setting: Omit<RoundSetting, 'round'>,
  log: Iterable<LogPart> | AsyncIterable<LogPart>,
  { withCode = false } = {},
): Promise<{ round: number; difference: string }[]> {
  const { study, episode } = setting;
  const reread = [];
  let state = study.initial(episode);
  let round = 0;

  for await (const { rounds, calls } of log) {
    for (const stored of rounds) {
      for (const fact of stored.filter(isModelReplied)) checkCall(fact, calls);
      if (study.code && !withCode) continue;

      const logged = upcastFacts(study, stored);
      const difference = await replayRound({ ...setting, round: ++round }, state, logged, calls);
      if (difference) reread.push({ round, difference });
      state = fold(study, state, logged);
    }
  }
  return reread;
}
