import type { Turn } from '../episode/turn.js';
import { InputError } from '../input/errors.js';
import type { Labelling } from '../study/analysis.js';
import { digest } from '../values/hash.js';
import { excerpt } from '../values/text.js';
import type { ScoreFact, Transcript } from './facts.js';
import { allowedAnswers } from './question.js';
import type { ScoreQuestion } from './score.js';

const YES_OR_NO = new Map([
  ...['yes', 'y', 'true', '1'].map((word) => [word, 1] as const),
  ...['no', 'n', 'false', '0'].map((word) => [word, 0] as const),
]);

export function linesOf(turns: Turn[]): string {
  return turns
    .map(({ round, speaker, step, text }) => {
      const who = step === undefined ? speaker : `${speaker} (${step})`;
      return `Round ${round}, ${who}: ${text.replaceAll('\n', '\n    ')}`;
    })
    .join('\n');
}

function valueIn(text: string, [min, max]: number[]): number {
  const scale = min === undefined || max === undefined ? undefined : { min, max };
  const plain = text.normalize('NFKC').trim().toLowerCase().replace(/[−–]/, '-');

  const [, whole] = /^([+-]?\d+)(?:[.,]0+)?$/.exec(plain) ?? [];
  const value = scale ? Number(whole) : YES_OR_NO.get(whole ?? plain);
  if (value !== undefined && (!scale || (value >= scale.min && value <= scale.max))) return value;

  throw new InputError(`the answer "${excerpt(text, 40)}" is not ${allowedAnswers(scale)}`);
}

/** People read what the judge read, without its verdict. A key is TURN:TASK, and then the scale. */
export const labelling: Labelling<ScoreQuestion, Transcript, ScoreFact> = {
  answers: { answer: 'Your answer to the question. The column "allowed" says what it may be.' },

  tasks: (facts, { params: { ask, scale }, item: { turns } }) =>
    facts.flatMap(({ type, turn }) => {
      if (type !== 'score.given') return [];

      const shown = {
        transcript: linesOf(turn === 0 ? turns : turns.slice(0, turn - 1)),
        ...(turn > 0 && { turn_to_judge: linesOf(turns.slice(turn - 1, turn)) }),
        question: ask,
        allowed: allowedAnswers(scale),
      };
      const range = scale ? [scale.min, scale.max] : [];
      return [{ key: [turn, digest(shown, 16), ...range].join(':'), shown }];
    }),

  fact(key, { answer = '' }, labeller) {
    const [turn, task = '', ...range] = key.split(':');
    const value = valueIn(answer, range.map(Number));
    return { type: 'score.labelled', turn: Number(turn), task, labeller, value };
  },
};
