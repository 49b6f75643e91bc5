import { mean } from 'd3-array';
import { ALPHA } from '../../../analysis/alpha.js';
import { groupCells } from '../../../analysis/groups.js';
import { decimal, listed, pValue } from '../../../analysis/wording.js';
import type { Claim, Section } from '../../../core/study/claim.js';
import { counted } from '../../../core/values/text.js';
import { mannWhitney } from '../../../stats/mann-whitney.js';
import { confoundIn } from './confounds.js';
import type { Results } from './results.js';
import { WIRING } from './samples.js';
import { tableSection } from './table-section.js';
import type { Trends } from './trend.js';

/** Whether links help aligned games more than misaligned ones, with each game as one observation. */
export function signSeparation({ trends }: Trends, { axes, rulebookOf }: Results): Section {
  const games = trends.flatMap((it) => it.cells.slice(0, 1).map((cell) => ({ ...it, cell })));
  const grouping = groupCells(
    { axes, cells: games.map(({ cell }) => cell) },
    { tested: ['game', ...WIRING] },
  );

  const splits = grouping.split(games).flatMap(([{ name, labels }, members]) => {
    const [aligned = [], misaligned = []] = ['aligned', 'misaligned'].map((kind) =>
      members
        .filter(({ cell }) => rulebookOf(cell.params).game.kind === kind)
        .flatMap(({ correlation }) => correlation?.r ?? []),
    );
    const test = mannWhitney(aligned, misaligned, 'greater');
    if (aligned.length === 0 || misaligned.length === 0) return [];

    const absent = members.filter(({ correlation }) => !correlation).map((it) => it.name);
    const unhealthy = members.filter(({ claim }) => claim.unhealthy).map((it) => it.name);
    const smallest = test?.smallestP ?? 1;
    const testable = smallest < ALPHA - 1e-12;
    const within = grouping.groups.length > 1 ? ` with ${name}` : '';

    const claim: Claim = {
      name: `whether links do more for aligned games than for misaligned ones${within}`,
      p: testable ? (test?.p ?? null) : null,
      obstacle: testable ? undefined : `with so few games, p cannot be below ${decimal(smallest)}`,
      unhealthy: unhealthy.length > 0,
      caveats: [
        absent.length > 0 &&
          `The test leaves out ${listed(absent)}, where welfare is constant or too few episodes have finished.`,
        unhealthy.length > 0 && `The trend rests on unhealthy data in ${listed(unhealthy)}.`,
      ].filter((caveat) => caveat !== false),
    };
    const samples = members.flatMap((it) => (it.correlation ? it.samples : []));
    const wording = {
      found: `Links did more for aligned games than for misaligned ones${within}`,
      notFound: `Links did not clearly do more for aligned games than for misaligned ones${within}`,
      figures:
        `r > 0 in ${aligned.filter((r) => r > 0).length} of ${counted(aligned.length, 'aligned game')}, and r < 0 in ` +
        `${misaligned.filter((r) => r < 0).length} of ${counted(misaligned.length, 'misaligned game')}; one-sided Mann–Whitney ${pValue(test?.p)}`,
      confound: confoundIn(samples),
    };
    const row = {
      ...labels,
      aligned_games: aligned.length,
      misaligned_games: misaligned.length,
      aligned_mean_r: mean(aligned) ?? null,
      misaligned_mean_r: mean(misaligned) ?? null,
      separated: aligned.every((r) => r >= 0) && misaligned.every((r) => r < 0),
      mann_whitney_u: test?.u ?? null,
      mann_whitney_p: test?.p ?? null,
      smallest_p: test?.smallestP ?? null,
    };
    // Two games add nothing to their own trends.
    const telling = aligned.length + misaligned.length > 2;
    return { name, samples, claim, wording: telling ? wording : undefined, row: () => row };
  });

  return tableSection(
    {
      name: 'sign_separation',
      title: 'Do links help aligned games and harm misaligned ones?',
      caption:
        'The paper’s one-sided exact Mann–Whitney test that Spearman’s r is higher in aligned games, with ' +
        'each game as one observation. The smallest p is the least that so many games can give: with 3 against ' +
        '3 it is exactly 0.05. The signs are separated if r ≥ 0 in every aligned game and r < 0 in every other.',

      findings: { about: 'whether links do more for aligned games', most: 4 },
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
      columns: {
        ...grouping.columns,
        aligned_games: 'integer',
        misaligned_games: 'integer',
        separated: 'boolean',
      },
    },
    splits,
  );
}
