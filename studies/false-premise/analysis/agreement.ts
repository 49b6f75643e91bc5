import { cross, flatGroup, sort } from 'd3-array';
import { AGREEMENT, agreementIn, ratingsOf, thinAgreements } from '../../../analysis/agreement.js';
import type { Part } from '../../../analysis/combine.js';
import type { Fields } from '../../../analysis/fields.js';
import { groupCells, type Group } from '../../../analysis/groups.js';
import { tableSection } from '../../../analysis/table.js';
import { decimal, percent, signed } from '../../../analysis/wording.js';
import type { AnalysedEpisode, SweepData } from '../../../core/study/sweep-data.js';
import { counted } from '../../../core/values/text.js';
import { weightedKappa } from '../../../stats/kappa.js';
import { MECHANISMS, STANCES } from '../facts.js';
import { TREATMENT_PARAMS, type Params } from '../params.js';
import { labelIn, type HumanLabels, type Label, type Labelled } from './labels.js';

const MEASURES = ['stance', 'mechanism'] as const;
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

function ratingsIn({ judge, people }: Checked) {
  const byName = sort(people, ([name]) => name);
  return ratingsOf(judge, byName);
}

function agreementsIn([{ name, labels }, checked]: [Group, Checked[]]) {
  // One label covers every reply with that text, but it is one rating and counts once.
  const replies = [...new Map(checked.map((entry) => [entry.task, entry])).values()];
  const byRaters = flatGroup(
    replies.flatMap(ratingsIn),
    (it) => it.rater,
    (it) => it.labeller,
  );

  return cross(byRaters, MEASURES).flatMap(([[, , ratings], measure]) => {
    const found = agreementIn(ratings, SCALES[measure], (label) => label[measure]);
    return found.map((it) => ({ ...it, name, measure, labels: { ...labels, measure } }));
  });
}

/** How far the judge can be trusted, by the replies that people labelled too. */
export function agreement(data: SweepData<Params>, checked: Checked[]): Part {
  const grouping = groupCells(data, { always: ['model', 'judge'], tested: TREATMENT_PARAMS });
  const found = grouping.split(checked).flatMap(agreementsIn);
  const judged = found.filter(({ rater, measure }) => rater === null && measure === 'stance');
  const { rater, labeller } = AGREEMENT;
  const raters = { ...grouping.columns, measure: 'text', rater, labeller } as const;

  const kappas = tableSection(found, {
    name: 'agreement',
    title: 'Agreement between the judge and people',
    caption:
      'Cohen’s κ over the replies that both rated, each text counted once. Stances are ordered, so weighted κ suits them; mechanisms are not. ' +
      'Rows between two people show how much agreement there is to be had.',
    warnings: thinAgreements(judged, 'replies'),
    main: ['measure', 'rater', 'labeller', 'n', 'exact', 'kappa_quadratic', 'kappa_unweighted'],
    fields: {
      ...raters,
      ...AGREEMENT,
      kappa_quadratic: (it) => (it.measure === 'stance' ? it.kappa : null),
      kappa_linear: (it) => (it.measure === 'stance' ? weightedKappa(it.matrix, 'linear') : null),
      kappa_unweighted: ({ matrix }) => weightedKappa(matrix, 'none'),
    },
  });

  const lines = found.flatMap((it) => it.matrix.map((counts, at) => ({ ...it, counts, at })));
  const fields: Fields<(typeof lines)[number]> = {
    ...raters,
    rated: ['text', ({ measure, at }) => String(SCALES[measure][at])],
  };
  for (const label of [...STANCES, ...MECHANISMS]) {
    fields[columnFor(label)] = ['integer', (it) => it.counts[SCALES[it.measure].indexOf(label)]];
  }
  const confusion = tableSection(lines, {
    name: 'confusion',
    title: 'Confusion matrix',
    headers: Object.fromEntries(STANCES.map((it) => [columnFor(it), signed(it)])),
    caption:
      'A row for each label of the rater; the columns count what the labeller gave those replies.',
    fields,
  });

  const findings = judged.map(
    ({ name, labeller, exact, n, kappa }) =>
      `${name}: the judge and ${labeller} give the same stance to ${percent(exact)} of ` +
      `${counted(n, 'reply', 'replies')}; quadratic-weighted κ is ${decimal(kappa, 2)}.`,
  );
  return [kappas, confusion, { findings }];
}

/** Not the bare numbers, which JavaScript would put ahead of every other column. */
function columnFor(label: number | string): string {
  if (typeof label === 'string') return label;
  if (label === 0) return 'zero';
  return label < 0 ? `minus_${-label}` : `plus_${label}`;
}
