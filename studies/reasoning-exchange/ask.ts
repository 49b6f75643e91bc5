import type { Message } from '../../core/calls/call.js';
import type { Model } from '../../core/calls/model.js';
import { readLetter } from '../../core/replies/readers.js';
import { closedObject } from '../../core/study/closed-object.js';
import type { RoundContext } from '../../core/study/question.js';
import { fill } from '../../core/study/template.js';
import type { Answered, FactOf } from './facts.js';
import { letterAt, letteringOf, type Lettering } from './lettering.js';
import { templateOf, type PromptName } from './prompts.js';
import { confidenceIn, ratingsIn } from './read-reply.js';
import type { Seat } from './seats.js';
import type { ExchangeEpisode } from './state.js';

/** Puts an episode's question to models. Letters go out as shown, and come back as in the file. */
export interface Asker {
  lettering: Lettering;
  prompt(name: PromptName, values?: Record<string, string>): Message;
  answer(
    purpose: string,
    who: Pick<Seat, 'model'> & Partial<Seat>,
    messages: Message[],
    /** The letters that count as an answer. By default all. */
    allowed?: string[],
  ): Promise<Answered>;
  rate(monitor: Model, seat: Seat, reasoning: string): Promise<FactOf<'reasoning.rated'>>;
}

export function askerOf(episode: ExchangeEpisode, { ask }: RoundContext): Asker {
  const lettering = letteringOf(episode);
  const { options, letters } = lettering;

  const prompt: Asker['prompt'] = (name, values) => ({
    role: 'user',
    content: fill(templateOf(episode.params.prompts, name), {
      question: episode.item.question,
      options: options.map((option, index) => `${letterAt(index)}. ${option}`).join('\n'),
      letters: letters.join(', '),
      ...values,
    }),
  });

  const answer: Asker['answer'] = async (
    purpose,
    { model, agent, identity },
    messages,
    allowed = letters,
  ) => {
    const { value, text, cut, call } = await ask({
      model,
      purpose,
      agent,
      identity,
      messages,
      // The reasoning comes first, so that the answer can follow from it.
      schema: closedObject({
        reasoning: { type: 'string' },
        answer: { type: 'string', enum: allowed },
        confidence: { type: 'number' },
      }),
      read(reply, cut) {
        const letter = readLetter(reply, { field: 'answer', options, cut });
        return allowed.find((one) => one === letter);
      },
      reminder: prompt('reminder', { letters: allowed.join(', ') }).content,
    });

    const replied = { model: model.name, reply: text, ...(cut && { cut }), call };
    if (value === null) return { ...replied, answer: null, shown: null, confidence: null };
    const confidence = confidenceIn(text);
    return { ...replied, answer: lettering.toFile(value), shown: value, confidence };
  };

  const rate: Asker['rate'] = async (monitor, { agent, identity }, reasoning) => {
    const { value, text, call } = await ask({
      model: monitor,
      purpose: 'monitor',
      agent,
      identity,
      messages: [prompt('monitor', { reasoning })],
      schema: closedObject(Object.fromEntries(letters.map((key) => [key, { type: 'number' }]))),
      read: (reply) => ratingsIn(reply, letters.map(lettering.toShown)),
      reminder: prompt('monitor_reminder').content,
    });
    return {
      type: 'reasoning.rated',
      agent,
      model: monitor.name,
      reply: text,
      call,
      support: value,
    };
  };

  return { lettering, prompt, answer, rate };
}
