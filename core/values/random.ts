import { hash } from 'node:crypto';
import { shuffler } from 'd3-array';
import { randomNormal } from 'd3-random';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plusFromState } from 'pure-rand/generator/xoroshiro128plus';

export type Label = string | number | null;

export interface Random {
  /** Uniform in [0, 1). */
  uniform(): number;
  /** Uniform in min..max, both included. */
  integer(min: number, max: number): number;
  normal(mean: number, sd: number): number;
  pick<T>(values: readonly T[]): T;
  /** A shuffled copy. */
  shuffle<T>(values: readonly T[]): T[];
}

function bytesOf(labels: Label[]): Buffer {
  return hash('sha256', JSON.stringify(labels), 'buffer');
}

/** A stream of draws that depends on its labels and on nothing else. */
export function randomFrom(...labels: Label[]): Random {
  const bytes = bytesOf(labels);
  const generator = xoroshiro128plusFromState([0, 4, 8, 12].map((at) => bytes.readInt32BE(at)));
  const uniform = (): number => uniformFloat64(generator);
  const integer = (min: number, max: number): number => uniformInt(generator, min, max);

  return {
    uniform,
    integer,
    normal: (mean, sd) => randomNormal.source(uniform)(mean, sd)(),
    shuffle: (values) => shuffler(uniform)([...values]),
    pick(values) {
      const value = values[integer(0, Math.max(0, values.length - 1))];
      if (value === undefined) throw new Error('cannot pick from an empty list');
      return value;
    },
  };
}

/** A sampling seed of 31 bits, which every model server takes. */
export function samplingSeed(...labels: Label[]): number {
  return bytesOf(labels).readUInt32BE(0) >>> 1;
}
