import { fsum, sum } from 'd3-array';
import { Matrix, SingularValueDecomposition } from 'ml-matrix';
import { tTail } from './distributions.js';
import { assertFinite, isConstant, rank } from './ties.js';

/** What is left of a unit vector, or of 1 − r², when only rounding is left. */
const NEGLIGIBLE = 1e-10;

export interface Correlation {
  r: number;
  /** Two-sided, from Student's t. Null for a perfect fit, where t would claim p = 0. */
  p: number | null;
  n: number;
}

/** Spearman's rank correlation. Null below three pairs, or when a variable is constant. */
export function spearman(x: readonly number[], y: readonly number[]): Correlation | null {
  return partialCorrelation(rank(x).ranks, rank(y).ranks, []);
}

/**
 * Pearson's correlation of what the `controls` (one list per variable) leave of x and y.
 * A constant or redundant control costs nothing. Null when they leave nothing of x or of y.
 */
export function partialCorrelation(
  x: readonly number[],
  y: readonly number[],
  controls: readonly (readonly number[])[],
): Correlation | null {
  const n = x.length;
  for (const variable of [x, y, ...controls]) {
    if (variable.length !== n) throw new Error(`cannot pair ${n} values with ${variable.length}`);
    assertFinite(variable);
  }
  if (isConstant(x) || isConstant(y)) return null;

  const basis = orthonormalBasis(controls.filter((control) => !isConstant(control)).map(standard));
  const restX = residual(standard(x), basis);
  const restY = residual(standard(y), basis);
  const df = n - 2 - basis.length;
  if (df < 1 || Math.min(norm(restX), norm(restY)) < NEGLIGIBLE) return null;

  const r = dot(restX, restY) / (norm(restX) * norm(restY));
  if (1 - r * r < NEGLIGIBLE) return { r: Math.sign(r), p: null, n };
  return { r, p: 2 * tTail(Math.abs(r) * Math.sqrt(df / (1 - r * r)), df), n };
}

export function dot(a: readonly number[], b: readonly number[]): number {
  return sum(a, (value, index) => value * (b[index] ?? 0));
}

function norm(values: readonly number[]): number {
  return Math.sqrt(dot(values, values));
}

/** Centred, and of length 1. */
function standard(values: readonly number[]): number[] {
  const mean = fsum(values) / values.length;
  const centred = values.map((value) => value - mean);
  const length = norm(centred);
  return centred.map((value) => value / length);
}

function orthonormalBasis(vectors: number[][]): number[][] {
  if (vectors.length === 0) return [];

  const svd = new SingularValueDecomposition(new Matrix(vectors).transpose(), {
    autoTranspose: true,
  });
  return svd.diagonal.flatMap((size, index) =>
    size > NEGLIGIBLE ? [svd.leftSingularVectors.getColumn(index)] : [],
  );
}

function residual(vector: number[], basis: number[][]): number[] {
  return basis.reduce((rest, direction) => {
    const along = dot(rest, direction);
    return rest.map((value, index) => value - along * (direction[index] ?? 0));
  }, vector);
}
