import { groups, mean, range } from 'd3-array';
import type { Score } from '../../core/score/score.js';
import type { Unit } from '../../core/study/unit.js';
import { counted } from '../../core/values/text.js';
import type { Analysis } from '../../core/views/analysis.js';
import { confusionMatrix, weightedKappa } from '../../stats/kappa.js';
import type { NamedMeasure } from '../measures.js';
import { tableOf } from '../table.js';
import { decimal, percent } from '../wording.js';

/** Below this many shared ratings κ is too unsteady to go by. */
const FEWEST_RATINGS = 30;
const JUDGE = 'the judge';

interface Agreement {
  labels: { score: string; rater: string; labeller: string };
  byJudge: boolean;
  ordered: boolean;
  n: number;
  exact: number | null;
  bias: number | null;
  kappa: number | null;
}

/** Gives each unit its scores. They have no say in which episodes are copies. */
export function addScores(units: Unit[], scores: Score[]): NamedMeasure[] {
  return scores.map(({ name, values }) => {
    for (const { id, measures } of units) measures.set(name, values.get(id) ?? null);

    const label = `${name} (model-labelled, exploratory)`;
    return { name, label, table: 'scores', column: 'value', where: { score: name } };
  });
}

/** The judge with each person, and people with each other. A text counts once, however often it occurs. */
function agreementsOn({ name, question: { scale }, labels }: Score): Agreement[] {
  const ratings = groups(labels, ({ task }) => task).flatMap(([, same]) => {
    const people = [...new Map(same.map(({ labeller, value }) => [labeller, value]))].sort();
    const raters = [[null, same[0]?.judged ?? null] as const, ...people];

    return raters.flatMap(([rater, first], at) =>
      people
        .slice(at)
        .flatMap(([labeller, second]) =>
          first === null ? [] : { rater, labeller, first, second },
        ),
    );
  });

  return groups(ratings, ({ rater, labeller }) => JSON.stringify([rater, labeller])).flatMap(
    ([, all]) =>
      all.slice(0, 1).map(({ rater, labeller }) => {
        const matrix = confusionMatrix(
          all.map(({ first, second }) => [first, second] as const),
          scale ? range(scale.min, scale.max + 1) : [0, 1],
        );
        return {
          labels: { score: name, rater: rater ?? JUDGE, labeller },
          byJudge: rater === null,
          ordered: scale !== undefined,
          n: all.length,
          exact: mean(all, ({ first, second }) => Number(first === second)) ?? null,
          bias: mean(all, ({ first, second }) => first - second) ?? null,
          kappa: weightedKappa(matrix, 'quadratic'),
        };
      }),
  );
}

/** What each score asked, how much of the sweep it covers, and how far people agree with its judge. */
export function scoreSection(units: Unit[], scores: Score[]): Partial<Analysis> {
  if (scores.length === 0) return {};

  const asked = scores.map((score) => ({
    ...score,
    labels: { score: score.name },
    episodes: units.filter(({ id }) => score.values.has(id)).length,
    checked: score.labels.length > 0,
  }));
  const questions = tableOf(
    { score: 'text' },
    asked,
    {
      name: 'score_questions',
      title: 'The questions put to a judge afterwards',
      caption:
        'Scores are model-labelled, and exploratory since they were chosen after the run. The judge read what was said and done, ' +
        'and no prompt or parameter. Yes is 1, and an episode that is scored by turn has the mean of its turns.',
      warnings: asked
        .filter(({ checked }) => !checked)
        .map(({ name }) => `No person’s labels have been compared with the judge of ${name}.`),
    },
    {
      question: ['text', ({ question }) => question.ask],
      judge: ['text', ({ question }) => question.judge.name],
      scale: [
        'text',
        ({ question: { scale } }) => (scale ? `${scale.min}..${scale.max}` : 'yes/no'),
      ],
      per: ['text', ({ question }) => question.per],
      episodes: ['integer', ({ episodes }) => episodes],
      verdicts: ['integer', ({ verdicts }) => verdicts],
      unreadable: ['integer', ({ unreadable }) => unreadable],
    },
  );

  const agreements = scores.flatMap(agreementsOn);
  const judged = agreements.filter(({ byJudge }) => byJudge);
  const agreement = tableOf(
    { score: 'text', rater: 'text', labeller: 'text' },
    agreements,
    {
      name: 'score_agreement',
      title: 'Agreement on scores between the judge and people',
      caption:
        'Cohen’s κ over the texts that both rated, each counted once, with quadratic weights on a scale. ' +
        'Bias is the rater’s mean less the labeller’s. Rows between two people show how much agreement there is to be had.',
      warnings: judged
        .filter(({ n }) => n < FEWEST_RATINGS)
        .map(
          ({ labels }) =>
            `${labels.score}: κ with ${labels.labeller} rests on fewer than ${FEWEST_RATINGS} texts.`,
        ),
    },
    {
      n: ['integer', ({ n }) => n],
      exact: ({ exact }) => exact,
      kappa: ({ kappa }) => kappa,
      bias: ({ bias }) => bias,
    },
  );

  return {
    findings: judged.map(
      ({ labels, exact, n, kappa, ordered }) =>
        `On ${labels.score}, the judge and ${labels.labeller} give the same answer to ${percent(exact)} of ${counted(n, 'text')}` +
        (kappa === null
          ? '.'
          : `; ${ordered ? 'quadratic-weighted ' : ''}κ is ${decimal(kappa, 2)}.`),
    ),
    warnings: asked
      .filter(({ episodes }) => episodes < units.length)
      .map(
        ({ name, episodes }) =>
          `The score ${name} covers ${episodes} of ${counted(units.length, 'finished episode')}; the same "murmur score" goes on with the rest.`,
      ),
    tables: [questions, ...(agreements.length > 0 ? [agreement] : [])],
  };
}
