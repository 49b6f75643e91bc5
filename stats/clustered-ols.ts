import { range, sum } from 'd3-array';
import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import type { Interval } from './bootstrap.js';
import { tCritical, tTail } from './distributions.js';
import { pooled, type Moments } from './moments.js';

/** A squared quantity this small, relative to its scale, is rounding. */
const NEGLIGIBLE = 1e-11;

export interface Coefficient {
  estimate: number;
  /** Null, with `p` and `interval`, for one cluster, identical clusters or a perfect fit. */
  se: number | null;
  /** Two-sided, from t with one degree of freedom fewer than the clusters. */
  p: number | null;
  /** 95%. */
  interval: Interval | null;
}

export interface Regression {
  rows: number;
  clusters: number;
  /** Null for a predictor that is always 0, or that others determine. */
  coefficients: (Coefficient | null)[];
  /** A weighted sum of the coefficients: [0, 1, -1] is the second less the third. */
  contrast(weights: readonly number[]): Coefficient | null;
}

/** Least squares with cluster-robust errors (CR1). Null without rows; empty clusters don't count. */
export function clusteredOls(moments: Iterable<Moments>): Regression | null {
  const clusters = [...moments].filter(({ rows }) => rows > 0);
  const k = clusters[0]?.predictors;
  if (k === undefined) return null;

  const total = pooled(clusters);
  const { xx, xy, yy } = partsOf(total);
  const { inverse, rank, identifies } = invert(xx);

  const beta = inverse.mmul(xy);
  const unexplained = yy - beta.dot(xy);
  const scores = clusters.map(partsOf).map((part) => part.xy.sub(part.xx.mmul(beta)));

  const { rows } = total;
  const df = clusters.length - 1;
  const hasErrors = df > 0 && rows > rank && unexplained > NEGLIGIBLE * yy;
  const correction = (clusters.length / df) * ((rows - 1) / (rows - rank));

  function contrast(weights: readonly number[]): Coefficient | null {
    if (weights.length !== k) throw new Error(`expected ${k} weights, but got ${weights.length}`);
    const c = Matrix.columnVector([...weights]);
    if (!identifies(c)) return null;

    const estimate = c.dot(beta);
    const influence = inverse.mmul(c);
    const variance = correction * sum(scores, (score) => influence.dot(score) ** 2);
    const unclustered = (c.dot(influence) * unexplained) / rows;
    if (!hasErrors || variance <= NEGLIGIBLE * unclustered) {
      return { estimate, se: null, p: null, interval: null };
    }

    const se = Math.sqrt(variance);
    const reach = tCritical(0.95, df) * se;
    const interval = { low: estimate - reach, high: estimate + reach };
    return { estimate, se, p: 2 * tTail(Math.abs(estimate) / se, df), interval };
  }

  const coefficients = Matrix.eye(k).to2DArray().map(contrast);
  return { rows, clusters: clusters.length, coefficients, contrast };
}

function partsOf({ predictors: k, products }: Moments): { xx: Matrix; xy: Matrix; yy: number } {
  const all = Matrix.from1DArray(k + 1, k + 1, products);
  return {
    xx: all.subMatrix(0, k - 1, 0, k - 1),
    xy: all.subMatrix(0, k - 1, k, k),
    yy: all.get(k, k),
  };
}

/** A generalised inverse of XᵀX, scaled first so that the predictors' units do not decide its rank. */
function invert(xx: Matrix): { inverse: Matrix; rank: number; identifies(c: Matrix): boolean } {
  const scale = Matrix.diag(xx.diag().map((square) => 1 / (Math.sqrt(square) || 1)));
  const { realEigenvalues: values, eigenvectorMatrix: vectors } = new EigenvalueDecomposition(
    scale.mmul(xx).mmul(scale),
    { assumeSymmetric: true },
  );
  const lost = range(values.length).filter((index) => (values[index] ?? 0) <= NEGLIGIBLE);
  const reciprocals = Matrix.diag(values.map((value) => (value > NEGLIGIBLE ? 1 / value : 0)));
  const directions = scale.mmul(vectors);

  return {
    inverse: directions.mmul(reciprocals).mmul(directions.transpose()),
    rank: values.length - lost.length,
    identifies(c) {
      const along = directions.transpose().mmul(c);
      return sum(lost, (index) => along.get(index, 0) ** 2) <= NEGLIGIBLE * along.dot(along);
    },
  };
}
