import { callOf, chatRequest, type Call, type Message, type Reply } from '../calls/call.js';
import type { Model } from '../calls/model.js';
import type { Cell } from '../cells/cell.js';
import {
  ATTEMPTS,
  isEngineFact,
  type EngineFact,
  type ModelReplied,
} from '../events/episode-facts.js';
import type { Fact } from '../events/fact.js';
import { forcedCall } from '../fork/forced.js';
import { branchLabels, episodeAt, treatmentsIn } from '../fork/lineage.js';
import { InputError } from '../input/errors.js';
import { isCut, isRefused } from '../replies/ending.js';
import { partThinking, type Parted } from '../replies/thinking.js';
import type { Answer, Question, RoundContext } from '../study/question.js';
import type { Study } from '../study/study.js';
import { canonical, digest } from '../values/hash.js';
import { isRecord } from '../values/is-record.js';
import { samplingSeed } from '../values/random.js';
import { storable } from '../values/text.js';
import type { Episode } from './episode.js';

/** Gives a call its reply: from the log, from a model, or from a test's script. */
export type Replier = (call: Call) => Promise<Reply>;

/** No episode may run longer, so a study whose `done` never holds fails instead of spending. */
export const MAX_ROUNDS = 10_000;

/** Characters. A longer parameter stands only in the sweep's `cell.added` event. */
const LONGEST_REPEATED_PARAM = 1000;

export interface RoundSetting {
  study: Study;
  cell: Cell;
  episode: Episode;
  round: number;
}

export function speakerOf(purpose: string, agent: number | null): string {
  return `${purpose}/${agent ?? ''}`;
}

export function readingOf(value: unknown, speech: string): string {
  return digest([value, speech], 8);
}

export function fold(study: Study, state: unknown, facts: Fact[]): unknown {
  return facts.reduce((now, fact) => (isEngineFact(fact) ? now : study.evolve(now, fact)), state);
}

/**
 * Plays one round, and returns its facts in an order that does not depend on timing. `replies` gains
 * each reply as it is read, for a caller that needs them even if the round throws.
 */
export async function runRound(
  setting: RoundSetting,
  state: unknown,
  replier: Replier,
  replies: ModelReplied[] = [],
): Promise<{ facts: Fact[]; state: unknown; done: boolean }> {
  const { study, round } = setting;
  const context = openRound(setting, replier, replies);

  const played = (await study.round(state, context)).map((fact) => study.facts.parse(fact));
  const next = fold(study, state, played);
  const done = study.done(next);
  if (played.length === 0 && !done) throw new Error(`round ${round} gave no facts and did not end`);

  replies.sort(
    (a, b) =>
      Number(a.purpose > b.purpose) - Number(a.purpose < b.purpose) ||
      (a.agent ?? -1) - (b.agent ?? -1) ||
      a.attempt - b.attempt,
  );
  const opening = round === 1 ? [started(setting)] : [];
  const closing: EngineFact[] = done ? [{ type: 'episode.completed', rounds: round }] : [];

  return { facts: [...opening, ...replies, ...played, ...closing], state: next, done };
}

export function started({ cell, episode }: Pick<RoundSetting, 'cell' | 'episode'>): EngineFact {
  const brief = Object.entries(isRecord(cell.params) ? cell.params : {}).filter(
    ([name, value]) => name !== 'prompts' && canonical(value).length <= LONGEST_REPEATED_PARAM,
  );
  const params = Object.fromEntries(brief);
  const item = episode.item?.id ?? null;
  const { seed, fork } = episode;
  const origin = fork && { fork: { parent: fork.parent, branch: fork.branches.at(-1) ?? 1 } };
  return { type: 'episode.started', cell: cell.id, params, item, seed, ...origin };
}

/** A reply's speech, and all of its trace: what the server kept apart, and what it left in the text. */
function partedReply(reply: Reply, { think }: Model): Parted {
  const { text, thinking } = partThinking(reply.text);
  const trace = [reply.thinking, thinking].filter(Boolean).join('\n\n');

  // A template that opens the trace itself leaves no tag in a reply that is cut before it is closed.
  const neverClosed = think && isCut(reply.finish) && !trace && text === reply.text.trim();
  return neverClosed ? { text: '', thinking: text } : { text, thinking: trace };
}

function openRound(
  { episode, round }: RoundSetting,
  replier: Replier,
  replies: ModelReplied[],
): RoundContext {
  const speakers = new Set<string>();
  const branch = branchLabels(episode, round);
  const treatments = treatmentsIn(episode, round);
  const forcings = treatments.flatMap(({ reply }) => reply ?? []);
  const changes = {
    params: treatments.flatMap(({ params = {} }) => Object.keys(params)),
    variables: Object.fromEntries(
      treatments.flatMap(({ variables = {} }) => Object.entries(variables)),
    ),
  };

  function enrol(purpose: string, agent: number | null): string {
    const speaker = speakerOf(purpose, agent);
    if (speakers.has(speaker)) {
      throw new Error(`round ${round} asks "${purpose}" twice of one agent; vary the purpose`);
    }
    speakers.add(speaker);
    return speaker;
  }

  function record(
    asked: Pick<
      ModelReplied,
      'purpose' | 'agent' | 'attempt' | 'valid' | 'thinking' | 'reading' | 'split'
    >,
    call: Call,
    { text, finish, input_tokens, output_tokens, served }: Reply,
  ): void {
    replies.push({
      type: 'model.replied',
      round,
      ...asked,
      model: call.request.model,
      call: call.hash,
      ...(call.forced && { forced: true }),
      reply: text,
      finish,
      input_tokens,
      output_tokens,
      served,
    });
  }

  async function ask<T>(question: Question<T>): Promise<Answer<T>> {
    const { model, purpose, agent = null, identity, schema = null } = question;
    const { system } = model;
    const { place = [purpose, round, identity ?? agent] } = question;
    const speaker = enrol(purpose, agent);
    const item = question.anyItem ? null : (episode.item?.id ?? null);

    const lead: Message[] = system ? [{ role: 'system', content: system }] : [];
    const messages = [...lead, ...question.messages];
    const forced = forcings.findLast((it) => it.agent === agent && it.purpose === purpose);

    for (let attempt = 1; ; attempt++) {
      const sent = messages.map(({ role, content }) => ({ role, content: storable(content) }));
      const asked = callOf(
        chatRequest(model, schema, sent),
        samplingSeed(episode.seed, item, ...place, attempt, ...branch),
        speaker,
      );
      const call = forced ? forcedCall(asked, forced.text) : asked;
      const reply = await replier(call);

      const { text, thinking } = partedReply(reply, model);
      const cut = isCut(reply.finish);
      const isAnswer = !isRefused(reply.finish) && reply.finish !== 'abandoned';
      const value = isAnswer ? question.read(text, cut) : undefined;

      const valid = value !== undefined;
      if (forced && !valid) {
        throw new InputError(
          `the forced reply cannot be read as "${purpose}" of agent ${agent}. A model would be told: ${question.reminder}`,
        );
      }
      const reading = readingOf(value, text);
      record(
        { purpose, agent, attempt, valid, reading, ...(thinking && { thinking }) },
        call,
        reply,
      );

      if (valid || attempt === ATTEMPTS)
        return { value: value ?? null, text, cut, call: call.hash };

      // Some servers refuse an empty message.
      messages.push({ role: 'assistant', content: text || '(no reply)' });
      messages.push({ role: 'user', content: question.reminder });
    }
  }

  const embed: RoundContext['embed'] = async ({ model, purpose, texts }) => {
    if (texts.length === 0) return [];

    // An embedding is not sampled, so every episode that embeds the same texts shares it.
    const call = callOf(
      { kind: 'embed', model, texts: texts.map(storable) },
      0,
      enrol(purpose, null),
    );
    const reply = await replier(call);
    const { split } = reply;
    record({ purpose, agent: null, attempt: 1, valid: true, ...(split && { split }) }, call, reply);
    return reply.vectors ?? [];
  };

  const random: RoundContext['random'] = (purpose, ...labels) =>
    episode.random(purpose, round, ...labels, ...branch);

  return { round, episode: episodeAt(episode, round), changes, ask, embed, random };
}
