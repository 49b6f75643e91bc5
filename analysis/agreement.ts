import { mean } from 'd3-array';
import { confusionMatrix, weightedKappa } from '../stats/kappa.js';
import { everyPair } from './controls.js';
import type { Fields } from './table.js';

/** Below this many shared ratings κ is too unsteady to go by. */
export const FEWEST_RATINGS = 30;

/** What two raters made of one text. The judge is the rater null. */
export interface Rating<Label> {
  rater: string | null;
  labeller: string;
  given: [rater: Label, labeller: Label];
}

export interface Agreement extends Pick<Rating<unknown>, 'rater' | 'labeller'> {
  n: number;
  exact: number | undefined;
  matrix: number[][];
  /** With quadratic weights, which suit an ordered scale. */
  kappa: number | null;
}

export const AGREEMENT_FIELDS = {
  rater: ['text', ({ rater }) => rater ?? 'the judge'],
  labeller: ['text', ({ labeller }) => labeller],
  n: ['integer', ({ n }) => n],
  exact: ({ exact }) => exact,
} satisfies Fields<Agreement>;

/** Every two raters of one text: the judge with each person, and people with each other. */
export function ratingsOf<Label>(judge: Label, people: Map<string, Label>): Rating<Label>[] {
  const sorted = [...people].sort(([a], [b]) => Number(a > b) - Number(a < b));

  return [...sorted.map((it) => [[null, judge], it] as const), ...everyPair(sorted)].map(
    ([[rater, first], [labeller, second]]) => ({ rater, labeller, given: [first, second] }),
  );
}

/** Of the same two raters, over the texts that both labelled. Nothing, if there are none. */
export function agreementIn<Label>(ratings: Rating<Label>[], scale: readonly Label[]): Agreement[] {
  const pairs = ratings.map(({ given }) => given).filter((it) => it.every((one) => one !== null));
  const [first] = ratings;
  if (!first || pairs.length === 0) return [];

  const { rater, labeller } = first;
  const matrix = confusionMatrix(pairs, scale);
  const exact = mean(pairs, ([a, b]) => Number(a === b));
  const kappa = weightedKappa(matrix, 'quadratic');
  return [{ rater, labeller, n: pairs.length, exact, matrix, kappa }];
}
