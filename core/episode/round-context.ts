// What a study is given to play a round with. All that a fork does to a round is done here.
import {
  callOf,
  chatRequest,
  RECORDED,
  type Call,
  type Message,
  type Reply,
} from '../calls/call.js';
import type { Model } from '../calls/model.js';
import type { Tokens } from '../calls/spend.js';
import { ATTEMPTS, type ModelReplied } from '../events/episode-facts.js';
import { forcedCall } from '../fork/forced.js';
import { branchingIn, branchLabels, episodeAt, treatmentsIn } from '../fork/lineage.js';
import { InputError } from '../input/errors.js';
import type { Item } from '../items/item.js';
import { ABANDONED, isCut, isRefused } from '../replies/ending.js';
import { partThinking, type Parted } from '../replies/thinking.js';
import type { Again, Answer, Attempt, Question, RoundContext } from '../study/question.js';
import { digest } from '../values/hash.js';
import { samplingSeed } from '../values/random.js';
import { storable } from '../values/text.js';
import type { Episode } from './episode.js';

/** Gives a call its reply: from the log, from a model, or from a test's script. */
export type Replier = (call: Call) => Promise<Reply>;

export interface Moment<Params = unknown, I = Item | null> {
  episode: Episode<Params, I>;
  round: number;
  /** It is played for the log, and not rehearsed or played again. */
  isLive?: boolean;
  /** It tries a fork that is not yet stored, so a forced reply that cannot be read is refused. */
  isTrial?: boolean;
}

export function speakerOf(purpose: string, agent: number | null): string {
  return `${purpose}/${agent ?? ''}`;
}

/** A speaker's repeats within a round, and its turns after tool calls, go on with one conversation. */
export function threadOf(speaker: string): string {
  return speaker.replace(/[#/].*(?=\/)/, '');
}

export function readingOf(value: unknown, speech: string): string {
  return digest([value, speech], 8);
}

type Told = Pick<ModelReplied, 'reply' | 'finish' | 'served' | 'calls' | 'native' | keyof Tokens>;

/** What an event repeats of its stored reply. */
export function toldOf(stored: Reply): Told {
  const { text: reply, finish, input_tokens, output_tokens, served, calls, native } = stored;
  const { cached_tokens, cache_write_tokens } = stored;
  return {
    reply,
    finish,
    input_tokens,
    output_tokens,
    ...(cached_tokens !== undefined && { cached_tokens }),
    ...(cache_write_tokens !== undefined && { cache_write_tokens }),
    served,
    ...(calls && { calls, native }),
  };
}

/** A reply's speech, and all of its trace: what the server kept apart, and what it left in the text. */
function partedReply(reply: Reply, { think }: Model): Parted {
  const { text, thinking } = partThinking(reply.text);
  const trace = [reply.thinking, thinking].filter(Boolean).join('\n\n');

  // A template that opens the trace itself leaves no tag in a reply that is cut before it is closed.
  const neverClosed = think && isCut(reply.finish) && !trace && text === reply.text.trim();
  return neverClosed ? { text: '', thinking: text } : { text, thinking: trace };
}

/** The order of a message's keys is part of the hash. */
function asHashed({ role, content, calls, native, tool }: Message): Message {
  const message: Message = { role, content: storable(content) };
  if (calls) Object.assign(message, { calls, native });
  if (tool) message.tool = tool;
  return message;
}

function isAnswer({ finish }: Pick<Reply, 'finish'>): boolean {
  return !isRefused(finish) && finish !== ABANDONED;
}

/** A sampled restatement is sometimes a new answer. Thinking models loop at 0, or refuse it. */
function withoutChance(model: Model): Model {
  return model.temperature === null || model.think ? model : { ...model, temperature: 0 };
}

function answerOf<T>(value: T | undefined, { text, cut, fact }: Attempt<T>): Answer<T> {
  return { value: value ?? null, text, cut, call: fact.call };
}

/** `replies` gains each reply as it is read. */
export function openRound<Params, I extends Item | null>(
  { episode, round, isLive = false, isTrial = false }: Moment<Params, I>,
  replier: Replier,
  replies: ModelReplied[],
): RoundContext<Params, I> {
  const asked = new Set<string>();
  const branch = branchLabels(episode, round);
  const branchingOf = branchingIn(episode, round);
  const treatments = treatmentsIn(episode, round);
  const forcings = treatments.flatMap(({ reply }) => reply ?? []);
  const changes = {
    params: treatments.flatMap(({ params = {} }) => Object.keys(params)),
    variables: Object.fromEntries(
      treatments.flatMap(({ variables = {} }) => Object.entries(variables)),
    ),
    forget: treatments.flatMap(({ forget = [] }) => forget),
  };

  function enrol(purpose: string, agent: number | null, attempt = 1): string {
    const speaker = speakerOf(purpose, agent);
    if (asked.has(`${speaker} ${attempt}`)) {
      throw new Error(`round ${round} asks "${purpose}" twice of one agent; vary the purpose`);
    }
    asked.add(`${speaker} ${attempt}`);
    return speaker;
  }

  function record(
    about: Pick<ModelReplied, 'purpose' | 'agent' | 'attempt' | 'valid'> & Partial<ModelReplied>,
    { request: { model }, hash, forced }: Call,
    reply: Reply,
  ): ModelReplied {
    const fact: ModelReplied = {
      type: 'model.replied',
      round,
      ...about,
      model,
      call: hash,
      ...(forced && { forced: true }),
      ...toldOf(reply),
    };
    replies.push(fact);
    return fact;
  }

  async function attempt<T>(question: Question<T>, number: number): Promise<Attempt<T>> {
    const { model, purpose, agent = null, identity, schema = null, tools, reminder } = question;
    const { place = [purpose, round, identity ?? agent] } = question;
    const item = question.anyItem ? null : (episode.item?.id ?? null);

    const lead: Message[] = model.system ? [{ role: 'system', content: model.system }] : [];
    const sent = [...lead, ...question.messages].map(asHashed);
    const speaker = enrol(purpose, agent, number);
    const own = callOf(
      chatRequest(model, schema, sent, tools),
      samplingSeed(episode.seed, item, ...place, number, ...branchingOf(speaker).labels),
      speaker,
    );
    const forced = forcings.findLast((it) => it.agent === agent && it.purpose === purpose);
    const call = forced && number === 1 ? forcedCall(own, forced.text) : own;
    const reply = await replier(call);

    const { text, thinking } = partedReply(reply, model);
    const cut = isCut(reply.finish);
    const value = isAnswer(reply) ? question.read(text, cut, reply) : undefined;

    const reading = readingOf(value, text);
    const about = { purpose, agent, attempt: number, valid: true, reading };
    const fact = record({ ...about, ...(thinking && { thinking }) }, call, reply);

    // This outlives the call, so it must not hold the question and its messages.
    function reject(): void {
      fact.valid = false;
      if (!forced || !isTrial) return;
      throw new InputError(
        `the forced reply cannot be read as "${purpose}" of agent ${agent}. A model would be told: ${reminder}`,
      );
    }
    if (value === undefined) reject();
    return { value, text, cut, fact, reject };
  }

  async function ask<T>(question: Question<T>): Promise<Answer<T>> {
    const first = await attempt(question, 1);
    if (first.value !== undefined) return answerOf(first.value, first);

    const said = isAnswer(first.fact) ? first.text : '';
    const again: Again<T> = question.again?.(said, first.cut) ?? question;
    const messages: Message[] = [
      ...question.messages,
      // Some servers refuse an empty message.
      { role: 'assistant', content: first.text || '(no reply)' },
      { role: 'user', content: again.reminder },
    ];
    const model = again.restates ? withoutChance(question.model) : question.model;
    const second = await attempt({ ...question, ...again, model, messages }, ATTEMPTS);

    if (again.restates) first.fact.valid = second.fact.valid;
    const answer = answerOf(second.value, again.keepsProse ? first : second);
    return answer.value === null && again.partial ? { ...answer, partial: again.partial } : answer;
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

  const recorded: RoundContext['recorded'] = async ({ purpose, dependsOn, run, ...called }) => {
    // What it reaches may have a state that the arms of a fork have left differently.
    const { labels, behind } = branchingOf(speakerOf(purpose, null));
    const where = [episode.seed, episode.item?.id, round, purpose, labels, behind];
    const request = {
      kind: RECORDED,
      model: RECORDED,
      key: digest([dependsOn, where]),
      ...called,
    } as const;

    const usage = { input_tokens: null, output_tokens: null, served: RECORDED };
    const perform = async (): Promise<Reply> => ({ text: await run(), finish: RECORDED, ...usage });
    const call = { ...callOf(request, 0, enrol(purpose, null)), perform };
    const reply = await replier(call);
    record({ purpose, agent: null, attempt: 1, valid: true }, call, reply);
    return reply.text;
  };

  const random: RoundContext['random'] = (purpose, ...labels) =>
    episode.random(purpose, round, ...labels, ...branch);

  const now = episodeAt(episode, round);
  return { round, episode: now, changes, branch, isLive, ask, attempt, embed, recorded, random };
}
