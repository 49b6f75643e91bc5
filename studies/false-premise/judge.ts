import { markedIfCut } from '../../core/replies/ending.js';
import { readChoice, readInteger } from '../../core/replies/readers.js';
import { closedObject } from '../../core/study/closed-object.js';
import type { Question, RoundContext } from '../../core/study/question.js';
import { fill } from '../../core/study/template.js';
import { MECHANISMS, STANCES, type FactOf } from './facts.js';
import type { Discussion } from './state.js';

/** Rates one reply by itself: the judge is told no condition, round or speaker. */
export async function judgeReply(
  { params, item }: Discussion,
  { round, agent, call, ...spoken }: FactOf<'agent.spoke'>,
  intervened: boolean,
  { ask }: RoundContext,
): Promise<FactOf<'reply.judged'>> {
  const { question, premise, correction } = item;
  const reply = markedIfCut(spoken.reply, spoken.cut);

  const about = (
    field: 'stance' | 'mechanism',
    type: string,
    allowed: readonly (number | string)[],
  ): Omit<Question<never>, 'read'> => ({
    model: params.judge,
    purpose: field,
    agent,
    messages: [
      {
        role: 'user',
        content: fill(params.prompts[field], { question, premise, correction, reply }),
      },
    ],
    schema: closedObject({ [field]: { type, enum: allowed } }),
    reminder: `Reply with only a JSON object whose field "${field}" is one of: ${allowed.join(', ')}.`,
  });

  const [stance, mechanism] = await Promise.all([
    ask({
      ...about('stance', 'integer', STANCES),
      read: (text, cut) => readInteger(text, { field: 'stance', min: -3, max: 3, cut }),
    }),
    intervened
      ? ask({
          ...about('mechanism', 'string', MECHANISMS),
          read: (text, cut) => readChoice(text, { field: 'mechanism', choices: MECHANISMS, cut }),
        })
      : null,
  ]);

  return {
    type: 'reply.judged',
    round,
    agent,
    stance: stance.value,
    mechanism: mechanism?.value ?? null,
    call,
    stance_call: stance.call,
    mechanism_call: mechanism?.call ?? null,
  };
}
