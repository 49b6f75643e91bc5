import { mean } from 'd3-array';
import { ALPHA } from '../../../analysis/alpha.js';
import type { Part } from '../../../analysis/combine.js';
import { isUneven } from '../../../analysis/compare.js';
import { decimal, listed, present, pValue } from '../../../analysis/wording.js';
import type { Claim } from '../../../core/study/claim.js';
import { counted } from '../../../core/values/text.js';
import { mannWhitney } from '../../../stats/mann-whitney.js';
import { confoundIn } from './confounds.js';
import { gameTable } from './game-table.js';
import type { Sample, Samples } from './samples.js';
import { seriesOf, WIRING, type Series } from './series.js';
import type { Trend } from './trend.js';

/** `games` are the trends of one series. Nothing, unless both kinds have a correlation. */
function separationIn(series: Series, games: Trend[], within: string) {
  const [aligned = [], misaligned = []] = ['aligned', 'misaligned'].map((kind) =>
    games
      .filter(({ samples }) => samples[0]?.rulebook.game.kind === kind)
      .flatMap(({ correlation }) => correlation?.r ?? []),
  );
  if (aligned.length === 0 || misaligned.length === 0) return [];

  const test = mannWhitney(aligned, misaligned, 'greater');
  const absent = listed(games.filter(({ correlation }) => !correlation).map((it) => it.name));
  const unhealthy = listed(games.filter(({ claim }) => isUneven(claim)).map((it) => it.name));
  const smallest = test?.smallestP ?? 1;
  const testable = smallest < ALPHA - 1e-12;

  const claim: Claim = {
    name: `whether links do more for aligned games than for misaligned ones${within}`,
    p: testable ? (test?.p ?? null) : null,
    obstacle: testable ? undefined : `with so few games, p cannot be below ${decimal(smallest)}`,
    doubt: unhealthy
      ? {
          p: 1,
          isUneven: true,
          reason: `replies or episodes went wrong unevenly in ${unhealthy}; the table trend says how`,
        }
      : undefined,
    caveats: present(
      absent &&
        `The test leaves out ${absent}, where welfare is constant or too few episodes have finished.`,
    ),
  };
  const samples = games.flatMap((it) => (it.correlation ? it.samples : []));
  const wording = {
    found: `Links did more for aligned games than for misaligned ones${within}`,
    notFound: `Links did not clearly do more for aligned games than for misaligned ones${within}`,
    figures:
      `r > 0 in ${aligned.filter((r) => r > 0).length} of ${counted(aligned.length, 'aligned game')}, and r < 0 in ` +
      `${misaligned.filter((r) => r < 0).length} of ${counted(misaligned.length, 'misaligned game')}; one-sided Mann–Whitney ${pValue(test?.p)}`,
    confound: confoundIn(samples),
  };
  const separated = aligned.every((r) => r >= 0) && misaligned.every((r) => r < 0);
  return [{ ...series, samples, claim, wording, aligned, misaligned, separated, test }];
}

/** Whether links help aligned games more than misaligned ones, with each game as one observation. */
export function signSeparation(trends: Trend[], played: Samples): Part {
  const byCell = new Map(trends.map((it) => [it.samples[0]?.cell, it]));
  const among = ({ cell }: Sample): boolean => byCell.has(cell);
  const all = seriesOf(played, ['game', ...WIRING], { among, fewest: 1 });
  const splits = all.flatMap((series) => {
    const games = series.samples.flatMap(({ cell }) => byCell.get(cell) ?? []);
    return separationIn(series, games, all.length > 1 ? ` with ${series.name}` : '');
  });

  return gameTable(splits, {
    name: 'sign_separation',
    title: 'Do links help aligned games and harm misaligned ones?',
    caption:
      'The paper’s one-sided exact Mann–Whitney test that Spearman’s r is higher in aligned games, with ' +
      'each game as one observation. The smallest p is the least that so many games can give: with 3 against ' +
      '3 it is exactly 0.05. The signs are separated if r ≥ 0 in every aligned game and r < 0 in every other.',
    brevity: { about: 'whether links do more for aligned games', most: 4 },
    headers: { mann_whitney_u: 'U', mann_whitney_p: 'p' },
    main: [
      'misaligned_games',
      'aligned_games',
      'aligned_mean_r',
      'misaligned_mean_r',
      'separated',
      'mann_whitney_p',
      'smallest_p',
    ],
    // Two games add nothing to their own trends.
    wording: (it) => (it.aligned.length + it.misaligned.length > 2 ? it.wording : undefined),
    fields: {
      aligned_games: ['integer', ({ aligned }) => aligned.length],
      misaligned_games: ['integer', ({ misaligned }) => misaligned.length],
      aligned_mean_r: ({ aligned }) => mean(aligned),
      misaligned_mean_r: ({ misaligned }) => mean(misaligned),
      separated: ['boolean', ({ separated }) => separated],
      mann_whitney_u: ({ test }) => test?.u,
      mann_whitney_p: ({ test }) => test?.p,
      smallest_p: ({ test }) => test?.smallestP,
    },
  });
}
