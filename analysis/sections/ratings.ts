import { greatest, groups, sort, sum } from 'd3-array';
import { distinct, paramOf } from '../../core/cells/cell-labels.js';
import type { AnalysedCell } from '../../core/cells/cell.js';
import { labelsFor } from '../../core/cells/value-labels.js';
import { SHARE } from '../../core/study/range.js';
import type { Unit } from '../../core/study/unit.js';
import type { Ratings } from '../../core/sweep/ratings.js';
import { canonical } from '../../core/values/hash.js';
import { counted } from '../../core/values/text.js';
import { bradleyTerry, type Game, type Strength } from '../../stats/bradley-terry.js';
import type { Observation } from '../arms.js';
import { figureOf, pointFigure, withInterval } from '../charts/figure.js';
import { sharesMatrix } from '../charts/matrix.js';
import type { Part } from '../combine.js';
import { ends } from '../fields.js';
import { HIGHEST_SHARE, shareOf } from '../health.js';
import { levelOf, type Level } from '../level.js';
import { tableSection } from '../table.js';
import { decimal, interval, percent, present, signed } from '../wording.js';
import type { Evidence } from './evidence.js';

/** Points on the Elo scale for one unit of log-odds. */
const ELO = 400 / Math.LN10;
const MEAN_RATING = 1000;

/** The games of one model in the first seat against one in the second. */
interface Matchup {
  first: string;
  second: string;
  observations: Observation[];
}

/** A model has one name, whichever side it plays. */
function namer(
  cells: AnalysedCell[],
  sides: readonly string[],
): (cell: AnalysedCell, side: string) => string {
  const seats = cells.flatMap((cell) =>
    sides.map((side) => ({
      value: paramOf(cell, side),
      name: cell.names?.find(({ key }) => key === side)?.name,
    })),
  );
  const names = new Map(
    seats.flatMap(({ value, name }) => (name ? [[canonical(value), name]] : [])),
  );
  const labels = labelsFor(distinct(seats.map(({ value }) => value)), names);
  return (cell, side) => String(labels.get(canonical(paramOf(cell, side))));
}

function onEloScale({ estimate, reach }: Strength, centre = 0): Pick<Level, 'mean' | 'interval'> {
  const mean = centre + ELO * estimate;
  return {
    mean,
    interval: reach === null ? null : { low: mean - ELO * reach, high: mean + ELO * reach },
  };
}

function winRates(matchups: Matchup[], { sides: [first, second], outcome }: Ratings): Part {
  const results = matchups.map(({ observations, ...labels }) => ({
    labels,
    ...levelOf(observations, SHARE),
  }));
  const caption = `The mean of ${outcome}, which is the share of games that the first side won.`;

  const rows = results.map(({ labels, mean }) => ({
    row: labels.first,
    column: labels.second,
    value: mean,
  }));
  const spec = sharesMatrix(rows, { row: first, column: second, value: 'First side won' });
  return [
    figureOf(rows, { name: 'win_rates', title: 'Win rates', caption, spec }),
    tableSection(results, {
      name: 'win_rates',
      title: 'Win rates, by who played whom',
      caption: `${caption} Intervals are 95%.`,
      headers: { interval: '95% CI' },
      fields: {
        first: 'text',
        second: 'text',
        games: ['integer', ({ n }) => n],
        win_rate: ({ mean }) => mean,
        ...ends((it: Level) => it.interval),
      },
    }),
  ];
}

/** Why what was not seen could change the ranking, if it could. */
function doubtOf(units: Unit[], failed: number, games: number): string | undefined {
  if (failed > HIGHEST_SHARE * (games + failed))
    return `${failed} of ${counted(games + failed, 'game')} have no outcome; to settle it, mend what failed, and play those again`;

  const uses = groups(
    units.flatMap((it) => it.uses),
    ({ model }) => model,
  );
  const shares = uses.map(([model, own]) => ({ model, share: shareOf('invalid', own) ?? 0 }));
  const worst = greatest(shares, ({ share }) => share);
  return worst && worst.share > HIGHEST_SHARE
    ? `${percent(worst.share)} of the replies of ${worst.model} were invalid, so stand-ins played for it; to settle it, make the reply easier to give`
    : undefined;
}

function rated(matchups: Matchup[], failed: number, firstSide: string): Part {
  const models = [...new Set(matchups.flatMap(({ first, second }) => [first, second]))];
  const seated = (it: Matchup): Pick<Game, 'first' | 'second'> => ({
    first: models.indexOf(it.first),
    second: models.indexOf(it.second),
  });
  // A copy keeps its weight, and joins its original's cluster.
  const units = new Map(
    matchups.flatMap((it) => it.observations.map(({ unit }) => [unit.id, unit])),
  );
  const games = matchups.flatMap((matchup) =>
    matchup.observations
      .filter(({ value }) => value !== null)
      .map(({ unit, value }): Game => ({
        ...seated(matchup),
        won: Number(value),
        cluster: (units.get(unit.original) ?? unit).cluster,
      })),
  );
  const doubt = doubtOf([...units.values()], failed, games.length);

  const plain = bradleyTerry(games, models.length);
  const draws = matchups.map((it) => ({ ...seated(it), won: 0.5, cluster: '' }));
  const fit = plain === 'unbounded' ? bradleyTerry([...games, ...draws], models.length) : plain;
  if (typeof fit === 'string') {
    const why =
      'the games cannot tell the models from each other and from their seats. Let each model play both sides, against more than one other if there are several';
    return { warnings: [`There are no ratings, as ${why}.`] };
  }

  const known = (it: Strength): Strength => (fit === plain && !doubt ? it : { ...it, reach: null });
  const results = sort(
    fit.players.map((strength, at) => ({
      labels: { model: models[at] ?? '' },
      games: sum(games, ({ first, second }) => Number(first === at || second === at)),
      ...onEloScale(known(strength), MEAN_RATING),
    })),
    ({ mean }) => -Number(mean),
  );
  const warnings = present(
    fit !== plain &&
      'A model or a seat never lost, so no finite rating fits best. One draw is added to each matchup, and there are no intervals.',
    doubt && `No ranking is claimed, and there are no intervals: ${doubt}.`,
    !doubt &&
      failed > 0 &&
      `${counted(failed, 'game has', 'games have')} no outcome. If one model tends to cause that, its rating is off.`,
  );
  const about = {
    name: 'ratings',
    title: 'Ratings',
    caption:
      'Bradley–Terry strengths on the Elo scale, with a term for the seat. Their mean is 1,000, and 100 points more win 64% of games. The 95% intervals are of the distance from that mean, and are no test.',
    warnings,
  };

  const whole = (value: number | null): string => decimal(value, 0);
  const [best, worst] = [results[0], results.at(-1)].map(
    (it) => it && `${it.labels.model} at ${whole(it.mean)} (${interval(it.interval, whole)})`,
  );
  const seat = onEloScale(known(fit.seat));
  const worth = `${signed(seat.mean, 0)} points (${interval(seat.interval, (it) => signed(it, 0))})`;
  const finding = `Over ${counted(games.length, 'game')}, the ratings run from ${best} down to ${worst}. The side "${firstSide}" is worth ${worth}.`;

  return [
    { findings: [present(!doubt && finding, ...warnings).join(' ')] },
    pointFigure(
      results.map((it) => ({ category: it.labels.model, ...withInterval(it) })),
      { ...about, category: '', value: 'Rating', reference: MEAN_RATING },
    ),
    tableSection(results, {
      ...about,
      headers: { interval: '95% CI' },
      fields: {
        model: 'text',
        rating: ({ mean }) => mean,
        ...ends((it: Pick<Level, 'interval'>) => it.interval),
        games: ['integer', (it) => it.games],
      },
    }),
  ];
}

/** A game between two sides as a matrix of win rates, and a rating for each model. */
export function ratingSection(evidence: Evidence, ratings: Ratings | undefined): Part {
  const measure = evidence.measures.find(({ name }) => name === ratings?.outcome);
  if (!ratings || !measure) return {};

  const cells = evidence.cellsWith(measure);
  const nameIn = namer(cells, ratings.sides);
  const matchups = groups(cells, (cell) =>
    canonical(ratings.sides.map((side) => nameIn(cell, side))),
  )
    .flatMap(([, same]) =>
      same.slice(0, 1).map((cell): Matchup => {
        const [first = '', second = ''] = ratings.sides.map((side) => nameIn(cell, side));
        const observations = same.flatMap((it) =>
          evidence.observed(it, measure).map((found) => ({ ...found, key: it.id })),
        );
        return { first, second, observations };
      }),
    )
    .filter(({ observations }) => observations.some(({ value }) => value !== null));

  const all = matchups.flatMap(({ observations }) => observations);
  const stray = all.find(({ value }) => Number(value) < 0 || Number(value) > 1);
  if (stray) {
    const cure = 'give 1 for a win of the first side, 0 for a loss and 0.5 for a draw';
    return {
      warnings: [
        `There are no ratings, as ${measure.name} is ${stray.value} in episode ${stray.unit.id}; ${cure}.`,
      ],
    };
  }
  if (matchups.length === 0) return {};

  const failed = sum(cells, evidence.failedIn) + all.filter(({ value }) => value === null).length;
  return [rated(matchups, failed, ratings.sides[0]), winRates(matchups, ratings)];
}
