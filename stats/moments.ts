import { assertFinite } from './ties.js';

/** All that least squares needs of one cluster's rows, in a size that does not grow with them. */
export interface Moments {
  predictors: number;
  rows: number;
  /** [X y]ᵀ[X y], row by row. */
  products: Float64Array;
}

/** Count the intercept among the predictors, and give it as a 1 in every row. */
export function emptyMoments(predictors: number): Moments {
  return { predictors, rows: 0, products: new Float64Array((predictors + 1) ** 2) };
}

/** Adds one row, in place. */
export function addRow(moments: Moments, x: readonly number[], y: number): void {
  assertPredictors(moments, x.length);
  const row = [...x, y];
  assertFinite(row);

  const { products } = moments;
  let at = 0;
  for (const a of row) {
    for (const b of row) {
      products[at] = (products[at] ?? 0) + a * b;
      at++;
    }
  }
  moments.rows++;
}

/** Clusters as one: the episodes of a seed. */
export function pooled(parts: readonly Moments[]): Moments {
  const total = emptyMoments(parts[0]?.predictors ?? 0);

  for (const { predictors, rows, products } of parts) {
    assertPredictors(total, predictors);
    total.products = total.products.map((sum, at) => sum + (products[at] ?? 0));
    total.rows += rows;
  }
  return total;
}

function assertPredictors({ predictors }: Moments, given: number): void {
  if (given !== predictors) throw new Error(`expected ${predictors} predictors, but got ${given}`);
}
