// A test that is repeated as data arrive. With no effect, the sum behind its z moves as Brownian
// motion, and the paths that have crossed no boundary yet are integrated from look to look
// (Armitage, McPherson and Rowe).
import { range, sum } from 'd3-array';
import { bisect } from './bisect.js';
import { normalCritical, normalTail } from './distributions.js';

/** Its tail is 10⁻¹⁵. */
const FURTHEST_Z = 8;

export interface Boundary {
  /** The share of the planned data that this look has. */
  fraction: number;
  /** A two-sided p at or below this crosses. */
  level: number;
}

/** The paths that go on after a look: where they are, and with what chance. */
interface Paths {
  fraction: number;
  points: { at: number; chance: number }[];
}

const START: Paths = { fraction: 0, points: [{ at: 0, chance: 1 }] };

const zOf = (p: number): number => Math.min(FURTHEST_Z, normalCritical(p / 2));

/** The chance of getting to a look and being beyond ±z there. */
function crossing({ points, fraction: before }: Paths, fraction: number, z: number): number {
  const [edge, sd] = [z * Math.sqrt(fraction), Math.sqrt(fraction - before)];
  return sum(
    points,
    ({ at, chance }) => chance * (normalTail((edge - at) / sd) + normalTail((edge + at) / sd)),
  );
}

/** By Simpson's rule, in steps that are short beside the moves to this look and from it. */
function goingOn(paths: Paths, fraction: number, z: number, next = fraction + 1): Paths {
  const [edge, sd] = [z * Math.sqrt(fraction), Math.sqrt(fraction - paths.fraction)];
  const shortest = Math.min(sd, Math.sqrt(next - fraction));
  const steps = 2 * Math.max(20, Math.ceil((3 * edge) / shortest));
  const step = (2 * edge) / steps;

  const points = range(steps + 1).map((place) => {
    const at = place * step - edge;
    const weight = place % steps === 0 ? 1 : 2 + 2 * (place % 2);
    const density = sum(
      paths.points,
      (it) => it.chance * Math.exp(-((at - it.at) ** 2) / 2 / sd ** 2),
    );
    return { at, chance: (weight * step * density) / (3 * sd * Math.sqrt(2 * Math.PI)) };
  });
  return { fraction, points };
}

/**
 * Each look's level under Lan and DeMets's O'Brien–Fleming spending, by which
 * 2 − 2Φ(z(α/2) / √fraction) of α has been spent. An early look gets no less than its `least`, and
 * what that takes beyond its share comes off the later ones.
 */
export function spendingLevels(
  looks: readonly { fraction: number; least: number }[],
  alpha: number,
): number[] {
  let paths = START;
  let spent = 0;

  return looks.map(({ fraction, least }, at) => {
    const share = 2 * normalTail(zOf(alpha) / Math.sqrt(fraction)) - spent;
    const z = bisect((it) => crossing(paths, fraction, it) <= share, 0, FURTHEST_Z);
    const level = Math.max(least, 2 * normalTail(z));

    spent += crossing(paths, fraction, zOf(level));
    paths = goingOn(paths, fraction, zOf(level), looks[at + 1]?.fraction);
    return level;
  });
}

function chanceOfAnyCrossing(looks: readonly { fraction: number; z: number }[]): number {
  let paths = START;

  return sum(looks, ({ fraction, z }, at) => {
    const chance = crossing(paths, fraction, z);
    const next = looks[at + 1];
    if (next) paths = goingOn(paths, fraction, z, next.fraction);
    return chance;
  });
}

/**
 * A p at the look `taken`, made to allow for all the looks. It is below `alpha` only if it
 * crosses there, and it is valid whatever made the experiment end at that look.
 *
 * If it crosses, it is the stagewise p: the chance of crossing earlier, or of as large a z here. If
 * not, it is the repeated p: the α of a boundary of this shape that it would just touch.
 */
export function sequentialP(
  p: number,
  boundaries: readonly Boundary[],
  taken: number,
  alpha: number,
): number {
  const looks = boundaries.map(({ fraction, level }) => ({ fraction, z: zOf(level) }));
  const here = boundaries[taken];
  if (!here) throw new Error(`the plan has no look ${taken + 1}`);

  const touched =
    p <= here.level
      ? [...looks.slice(0, taken), { fraction: here.fraction, z: zOf(p) }]
      : looks.map(({ fraction, z }) => ({ fraction, z: (z * zOf(p)) / zOf(here.level) }));
  // A plan may keep some of α in reserve.
  const stretch = alpha / chanceOfAnyCrossing(looks);
  return Math.min(1, Math.max(p, stretch * chanceOfAnyCrossing(touched)));
}
