import { groups, mean } from 'd3-array';
import { groupCells } from '../../../analysis/groups.js';
import { tableOf, type Fields } from '../../../analysis/table.js';
import { decimal, percent, signed } from '../../../analysis/wording.js';
import type { Section } from '../../../core/study/claim.js';
import type { AnalysedEpisode, SweepData } from '../../../core/study/sweep-data.js';
import { counted } from '../../../core/values/text.js';
import { confusionMatrix, weightedKappa } from '../../../stats/kappa.js';
import { MECHANISMS, STANCES } from '../facts.js';
import { TREATMENT_PARAMS, type Params } from '../params.js';
import { labelIn, type HumanLabels, type Label, type Labelled } from './labels.js';

/** Below this many shared ratings κ is too unsteady to go by. */
const FEWEST_RATINGS = 30;
const SCALES: Record<keyof Label, readonly (number | string)[]> = {
  stance: STANCES,
  mechanism: MECHANISMS,
};

/** A reply that a person labelled, with the judge's verdict on it in one cell. */
export interface Checked extends Labelled {
  cell: { id: string };
  judge: Label;
}

export function checkedIn({ cell, rows }: AnalysedEpisode, labels: HumanLabels): Checked[] {
  return (rows.stance ?? []).flatMap((row) => {
    const labelled = labels.get(row.call);
    return labelled ? [{ ...labelled, cell, judge: labelIn(row) }] : [];
  });
}

/** Every two raters of a reply: the judge (null) with each person, and people with each other. */
function ratingsOf({ judge, people }: Checked) {
  const sorted = [...people].sort(([a], [b]) => Number(a > b) - Number(a < b));
  const raters: [string | null, Label][] = [[null, judge], ...sorted];

  return raters.flatMap(([rater, first], at) =>
    sorted.slice(at).map(([labeller, second]) => ({ rater, labeller, first, second })),
  );
}

function agreementsIn(checked: Checked[]) {
  // One label covers every reply with that text, but it is one rating and counts once.
  const replies = new Map(checked.map((entry) => [entry.task, entry]));
  const byRaters = groups(
    [...replies.values()].flatMap(ratingsOf),
    (r) => r.rater,
    (r) => r.labeller,
  );

  return byRaters.flatMap(([rater, byLabeller]) =>
    byLabeller.flatMap(([labeller, ratings]) =>
      (['stance', 'mechanism'] as const).flatMap((measure) => {
        const pairs = ratings
          .map(({ first, second }) => [first[measure], second[measure]] as const)
          .filter((pair) => !pair.includes(null));
        if (pairs.length === 0) return [];

        const matrix = confusionMatrix<unknown>(pairs, SCALES[measure]);
        const exact = mean(pairs, ([a, b]) => Number(a === b));
        return { measure, rater, labeller, n: pairs.length, exact, matrix };
      }),
    ),
  );
}

/** How far the judge can be trusted, by the replies that people labelled too. */
export function agreement(data: SweepData<Params>, checked: Checked[]): Section {
  const grouping = groupCells(data, { always: ['model', 'judge'], tested: TREATMENT_PARAMS });
  const found = grouping
    .split(checked)
    .flatMap(([group, members]) => agreementsIn(members).map((entry) => ({ ...group, ...entry })));
  const judged = found.filter(({ rater, measure }) => rater === null && measure === 'stance');

  const raters: Fields<(typeof found)[number]> = {
    measure: ['text', ({ measure }) => measure],
    rater: ['text', ({ rater }) => rater ?? 'the judge'],
    labeller: ['text', ({ labeller }) => labeller],
  };
  const agreed = {
    name: 'agreement',
    title: 'Agreement between the judge and people',
    caption:
      'Cohen’s κ over the replies that both rated, each text counted once. Stances are ordered, so weighted κ suits them; mechanisms are not. ' +
      'Rows between two people show how much agreement there is to be had.',
    warnings: judged
      .filter(({ n }) => n < FEWEST_RATINGS)
      .map(
        (it) => `${it.name}: κ with ${it.labeller} rests on fewer than ${FEWEST_RATINGS} replies.`,
      ),
    main: ['measure', 'rater', 'labeller', 'n', 'exact', 'kappa_quadratic', 'kappa_unweighted'],
  };
  const kappas = tableOf(grouping.columns, found, agreed, {
    ...raters,
    n: ['integer', ({ n }) => n],
    exact: ({ exact }) => exact,
    kappa_quadratic: (it) =>
      it.measure === 'stance' ? weightedKappa(it.matrix, 'quadratic') : null,
    kappa_linear: (it) => (it.measure === 'stance' ? weightedKappa(it.matrix, 'linear') : null),
    kappa_unweighted: ({ matrix }) => weightedKappa(matrix, 'none'),
  });

  const confused = {
    name: 'confusion',
    title: 'Confusion matrix',
    headers: Object.fromEntries(STANCES.map((it) => [columnFor(it), signed(it)])),
    caption:
      'A row for each label of the rater; the columns count what the labeller gave those replies.',
  };
  const lines = found.flatMap((it) => it.matrix.map((counts, at) => ({ ...it, counts, at })));
  const fields: Fields<(typeof lines)[number]> = {
    ...raters,
    rated: ['text', ({ measure, at }) => String(SCALES[measure][at])],
  };
  for (const label of [...STANCES, ...MECHANISMS]) {
    fields[columnFor(label)] = ['integer', (it) => it.counts[SCALES[it.measure].indexOf(label)]];
  }

  return {
    findings: judged.map(
      ({ name, labeller, exact, n, matrix }) =>
        `${name}: the judge and ${labeller} give the same stance to ${percent(exact)} of ` +
        `${counted(n, 'reply', 'replies')}; quadratic-weighted κ is ${decimal(weightedKappa(matrix, 'quadratic'), 2)}.`,
    ),
    tables: [kappas, tableOf(grouping.columns, lines, confused, fields)],
  };
}

/** Not the bare numbers, which JavaScript would put ahead of every other column. */
function columnFor(label: number | string): string {
  if (typeof label === 'string') return label;
  if (label === 0) return 'zero';
  return label < 0 ? `minus_${-label}` : `plus_${label}`;
}
