import { mean } from 'd3-array';
import { confusionMatrix, weightedKappa } from '../stats/kappa.js';
import { everyPair } from './controls.js';
import type { Fields } from './fields.js';

/** Below this many shared ratings κ is too unsteady to go by. */
const FEWEST_RATINGS = 30;

/** What two raters made of one text. The judge is the rater null. */
interface Rating<Label> {
  rater: string | null;
  labeller: string;
  given: [rater: Label, labeller: Label];
}

interface Agreement extends Omit<Rating<unknown>, 'given'> {
  n: number;
  exact: number | undefined;
  matrix: number[][];
  /** With quadratic weights, which suit an ordered scale. */
  kappa: number | null;
}

export const AGREEMENT = {
  rater: ['text', ({ rater }) => rater ?? 'the judge'],
  labeller: ['text', ({ labeller }) => labeller],
  n: ['integer', ({ n }) => n],
  exact: ({ exact }) => exact,
} satisfies Fields<Agreement>;

/** Warnings for those that rest on few `texts`. A name says what was rated, or where. */
export function thinAgreements(all: (Agreement & { name: string })[], texts: string): string[] {
  return all
    .filter(({ n }) => n < FEWEST_RATINGS)
    .map(
      (it) => `${it.name}: κ with ${it.labeller} rests on fewer than ${FEWEST_RATINGS} ${texts}.`,
    );
}

/** Every two raters of one text: the judge with each person, and people with each other. */
export function ratingsOf<Label>(judge: Label, people: [string, Label][]): Rating<Label>[] {
  return [...people.map((it) => [[null, judge], it] as const), ...everyPair(people)].map(
    ([[rater, first], [labeller, second]]) => ({ rater, labeller, given: [first, second] }),
  );
}

/** Of the same two raters, over the texts that both labelled. Nothing, if there are none. */
export function agreementIn<Label>(
  ratings: Rating<Label>[],
  scale: readonly unknown[],
  valueOf: (label: Label) => unknown,
): Agreement[] {
  const values = ratings.map(({ given: [a, b] }) => [valueOf(a), valueOf(b)] as const);
  const pairs = values.filter((it) => !it.includes(null));
  const matrix = confusionMatrix(pairs, scale);
  const exact = mean(pairs, ([a, b]) => Number(a === b));
  const found = { n: pairs.length, exact, matrix, kappa: weightedKappa(matrix, 'quadratic') };
  return ratings[0] && pairs.length > 0 ? [{ ...ratings[0], ...found }] : [];
}
