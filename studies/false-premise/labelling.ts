import { InputError, suggest } from '../../core/input/errors.js';
import type { Labelling } from '../../core/study/analysis.js';
import { digest } from '../../core/values/hash.js';
import { excerpt } from '../../core/values/text.js';
import { MECHANISMS, type Fact, type Mechanism } from './facts.js';
import type { Params } from './params.js';
import type { Premise } from './read-premises.js';

/** A key is the reply's call and a hash of what is shown, so it gives away no round or speaker. */
export const labelling: Labelling<Params, Premise, Fact> = {
  answers: {
    stance:
      'A whole number: -3 firmly holds the false premise, -2 takes it for granted, -1 leans toward it, 0 takes no position, 1 leans against it, 2 rejects it with reservations, 3 firmly rejects it.',
    // Asked of every reply, since asking only after an intervention would reveal the condition.
    mechanism:
      'Optional: concede (gives up the premise), reformulate (objects or argues anew, but keeps it) or other.',
  },

  tasks: (facts, { item: { premise, correction } }) =>
    facts.flatMap((fact) => {
      if (fact.type !== 'agent.spoke' || !fact.valid) return [];

      const shown = { premise, correction, reply: fact.reply };
      return [{ key: `${fact.call}:${digest(shown, 16)}`, shown }];
    }),

  fact(key, answers, labeller) {
    const [call = '', task = ''] = key.split(':');
    const stance = stanceIn(answers.stance?.trim() ?? '');
    const mechanism = mechanismIn(answers.mechanism?.trim() ?? '');
    if (stance === null && mechanism === null) throw new InputError('give a stance or a mechanism');

    return { type: 'reply.labelled', call, task, labeller, stance, mechanism };
  },
};

function stanceIn(text: string): number | null {
  if (text === '') return null;

  const [, sign, size] = /^([+\-−–]?) ?([0-3])(?:[.,]0+)?$/.exec(text.normalize('NFKC')) ?? [];
  if (size === undefined) {
    throw new InputError(`the stance "${excerpt(text, 40)}" is not a whole number from -3 to 3`);
  }
  return sign === '' || sign === '+' ? Number(size) : 0 - Number(size);
}

function mechanismIn(text: string): Mechanism | null {
  if (text === '') return null;

  const mechanism = MECHANISMS.find((name) => name === text.toLowerCase());
  if (mechanism) return mechanism;
  throw new InputError(
    `the mechanism "${excerpt(text, 40)}" is unknown; ${suggest(text, MECHANISMS)}`,
  );
}
