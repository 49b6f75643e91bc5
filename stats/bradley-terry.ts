import { group, range, sum } from 'd3-array';
import { inverse, Matrix, SingularValueDecomposition, type AbstractMatrix } from 'ml-matrix';
import { FEWEST_CLUSTERS } from './bootstrap.js';
import { tCritical } from './distributions.js';

const MOST_STEPS = 50;
/** In log-odds. A fit that strays this far is heading for infinity. */
const FURTHEST = 25;

export interface Game {
  /** The players, numbered from 0. */
  first: number;
  second: number;
  /** The first's share of the win. */
  won: number;
  cluster: string;
}

/** In log-odds. `reach` is half the width of the 95% interval, and null with too few clusters. */
export interface Strength {
  estimate: number;
  reach: number | null;
}

export interface Strengths {
  /** Their mean is 0. */
  players: Strength[];
  /** What it is worth to be the first side. */
  seat: Strength;
}

/** The seat's term comes first. The last player's strength is minus the sum of the others'. */
function codingOf(player: number, players: number): number[] {
  return [0, ...range(players - 1).map((at) => (player === players - 1 ? -1 : +(at === player)))];
}

/**
 * Bradley and Terry's model with a term for the seat, by Newton's method. An interval is the wider
 * of the model's own and the cluster-robust one, which alone is too narrow with few clusters.
 *
 * It is `tangled` if the games cannot tell the players from each other or from the seats, and
 * `unbounded` if some never lose, so that no finite strength fits best.
 */
export function bradleyTerry(games: Game[], players: number): Strengths | 'tangled' | 'unbounded' {
  const codings = range(players).map((player) => Matrix.columnVector(codingOf(player, players)));
  const seat = Matrix.columnVector(range(players).map((at) => Number(at === 0)));
  const rowOf = ({ first, second }: Game): Matrix =>
    Matrix.add(seat, codings[first] ?? 0).sub(codings[second] ?? 0);

  const matchups = Array.from(group(games, (it) => `${it.first} ${it.second}`).values(), (all) =>
    all.slice(0, 1).map((it) => ({ x: rowOf(it), n: all.length, won: sum(all, ({ won }) => won) })),
  ).flat();
  const beta = Matrix.zeros(players, 1);
  const chanceOf = (x: Matrix): number => 1 / (1 + Math.exp(-x.dot(beta)));
  const information = (): AbstractMatrix =>
    matchups.reduce(
      (all: AbstractMatrix, { x, n }) =>
        all.add(x.mmul(x.transpose()).mul(n * chanceOf(x) * (1 - chanceOf(x)))),
      Matrix.zeros(players, players),
    );
  const { diagonal } = new SingularValueDecomposition(information());
  if (Math.min(...diagonal) <= 1e-9 * Math.max(...diagonal)) return 'tangled';

  for (let steps = 0, moved = Infinity; moved > 1e-10; steps++) {
    if (steps === MOST_STEPS || beta.norm('frobenius') > FURTHEST) return 'unbounded';

    const gradient = matchups.reduce(
      (all, { x, n, won }) => all.add(Matrix.mul(x, won - n * chanceOf(x))),
      Matrix.zeros(players, 1),
    );
    const step = inverse(information()).mmul(gradient);
    beta.add(step);
    moved = step.norm('frobenius');
  }

  const covariance = inverse(information());
  const influences = Array.from(group(games, ({ cluster }) => cluster).values(), (own) =>
    covariance.mmul(
      own.reduce(
        (all, game) => {
          const x = rowOf(game);
          return all.add(x.mul(game.won - chanceOf(x)));
        },
        Matrix.zeros(players, 1),
      ),
    ),
  );
  const clusters = influences.length;

  function strengthOf(coding: Matrix): Strength {
    const estimate = coding.dot(beta);
    if (clusters < FEWEST_CLUSTERS) return { estimate, reach: null };

    const robust = (sum(influences, (it) => coding.dot(it) ** 2) * clusters) / (clusters - 1);
    const variance = Math.max(robust, coding.dot(covariance.mmul(coding)));
    return { estimate, reach: tCritical(0.95, clusters - 1) * Math.sqrt(variance) };
  }
  return { players: codings.map(strengthOf), seat: strengthOf(seat) };
}
