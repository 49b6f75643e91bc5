import { groups, mean, range } from 'd3-array';
import type { Score } from '../../core/score/score.js';
import type { Section } from '../../core/study/claim.js';
import type { Unit } from '../../core/study/unit.js';
import { counted } from '../../core/values/text.js';
import { AGREEMENT_FIELDS, agreementIn, FEWEST_RATINGS, ratingsOf } from '../agreement.js';
import { combine } from '../combine.js';
import type { NamedMeasure } from '../measures.js';
import { tableSection } from '../table.js';
import { decimal, percent } from '../wording.js';

/** Gives each unit its scores. They have no say in which episodes are copies. */
export function addScores(units: Unit[], scores: Score[]): NamedMeasure[] {
  return scores.map(({ name, values }) => {
    for (const { id, measures } of units) measures.set(name, values.get(id) ?? null);

    const label = `${name} (model-labelled, exploratory)`;
    return { name, label, table: 'scores', column: 'value', where: { score: name } };
  });
}

/** A text counts once, however often it occurs. */
function agreementsOn({ name, question: { scale }, labels }: Score) {
  const ratings = groups(labels, ({ task }) => task)
    .flatMap(([, same]) =>
      ratingsOf(same[0]?.judged ?? null, new Map(same.map((it) => [it.labeller, it.value]))),
    )
    .filter(({ given }) => !given.includes(null));

  return groups(ratings, (it) => JSON.stringify([it.rater, it.labeller])).flatMap(([, all]) => {
    const bias = mean(all, ({ given: [first, second] }) => Number(first) - Number(second));
    const found = agreementIn(all, scale ? range(scale.min, scale.max + 1) : [0, 1]);
    return found.map((it) => ({ ...it, labels: { score: name }, scale, bias }));
  });
}

/** What each score asked, how much of the sweep it covers, and how far people agree with its judge. */
export function scoreSection(units: Unit[], scores: Score[]): Section {
  if (scores.length === 0) return {};

  const asked = scores.map((score) => ({
    ...score,
    labels: { score: score.name },
    episodes: units.filter(({ id }) => score.values.has(id)).length,
    checked: score.labels.length > 0,
  }));
  const questions = tableSection(asked, {
      name: 'score_questions',
      title: 'The questions put to a judge afterwards',
      caption:
        'Scores are model-labelled, and exploratory since they were chosen after the run. The judge read what was said and done, ' +
        'and no prompt or parameter. Yes is 1, and an episode that is scored by turn has the mean of its turns.',
      warnings: asked
        .filter(({ checked }) => !checked)
        .map(({ name }) => `No person’s labels have been compared with the judge of ${name}.`),
    fields: {
 score: 'text',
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
  });

  const agreements = scores.flatMap(agreementsOn);
  const judged = agreements.filter(({ rater }) => rater === null);
  const agreement = tableSection(agreements, {
      name: 'score_agreement',
      title: 'Agreement on scores between the judge and people',
      caption:
        'Cohen’s κ over the texts that both rated, each counted once, with quadratic weights on a scale. ' +
        'Bias is the rater’s mean less the labeller’s. Rows between two people show how much agreement there is to be had.',
      warnings: judged
        .filter(({ n }) => n < FEWEST_RATINGS)
        .map((it) => `${it.labels.score}: κ with ${it.labeller} rests on fewer than ${FEWEST_RATINGS} texts.`),
    fields: { score: 'text', ...AGREEMENT_FIELDS, kappa: (it) => it.kappa, bias: (it) => it.bias },
  });

  const findings = judged.map(
    ({ labels, labeller, exact, n, kappa, scale }) =>
      `On ${labels.score}, the judge and ${labeller} give the same answer to ${percent(exact)} of ${counted(n, 'text')}` +
      (kappa === null ? '.' : `; ${scale ? 'quadratic-weighted ' : ''}κ is ${decimal(kappa, 2)}.`),
  );
  const warnings = asked
    .filter(({ episodes }) => episodes < units.length)
    .map(
      ({ name, episodes }) =>
        `The score ${name} covers ${episodes} of ${counted(units.length, 'finished episode')}; the same "murmur score" goes on with the rest.`,
    );
  return combine([questions, agreements.length > 0 ? agreement : {}, { findings, warnings }]);
}
