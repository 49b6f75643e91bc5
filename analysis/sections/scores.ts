import { groups, mean, range } from 'd3-array';
import type { Score } from '../../core/score/score.js';
import { SHARE } from '../../core/study/range.js';
import type { Unit } from '../../core/study/unit.js';
import { counted } from '../../core/values/text.js';
import { AGREEMENT, agreementIn, ratingsOf, thinAgreements } from '../agreement.js';
import type { Part } from '../combine.js';
import { healthOver, together } from '../health.js';
import type { NamedMeasure } from '../measures.js';
import { tableSection } from '../table.js';
import { decimal, percent } from '../wording.js';

/** So many verdicts that are all alike may come from a judge that does not read. */
const FEWEST_ALIKE = 10;

/** Gives each unit its scores, and its judges' faults. They have no say in which episodes are copies. */
export function addScores(units: Unit[], scores: Score[]): NamedMeasure[] {
  return scores.map(({ name, question: { scale }, values, faults, verdicts, unreadable }) => {
    for (const { id, measures, uses } of units) {
      measures.set(name, values.get(id) ?? null);
      uses.push(...(faults.get(id)?.uses ?? []));
    }

    const [only, other] = new Set([...values.values()].filter((value) => value !== null));
    const isAlike = other === undefined && Number.isInteger(only);
    return {
      name,
      label: `${name} (model-labelled)`,
      table: 'scores',
      column: 'value',
      where: { score: name },
      range: scale ? [scale.min, scale.max] : SHARE,
      obstacle:
        isAlike && verdicts - unreadable >= FEWEST_ALIKE
          ? 'the judge gave every episode the same score; to settle it, check some by hand, or try another judge'
          : undefined,
      healthOf: ({ id, health }) => together([health, faults.get(id)?.health ?? healthOver([])]),
    };
  });
}

/** A text counts once, however often it occurs. */
function agreementsOn({ name, question: { scale }, labels }: Score) {
  const ratings = groups(labels, ({ task }) => task)
    .flatMap(([, same]) => {
      const people = new Map(same.map(({ labeller, value }) => [labeller, value]));
      return ratingsOf(same[0]?.judged ?? null, [...people].sort());
    })
    .filter(({ given }) => !given.includes(null));

  return groups(ratings, (it) => JSON.stringify([it.rater, it.labeller])).flatMap(([, all]) => {
    const bias = mean(all, ({ given: [first, second] }) => Number(first) - Number(second));
    const found = agreementIn(all, scale ? range(scale.min, scale.max + 1) : [0, 1], Number);
    return found.map((it) => ({ ...it, name, labels: { score: name }, scale, bias }));
  });
}

/** What each score asked, how much of the sweep it covers, and how far people agree with its judge. */
export function scoreSection(units: Unit[], scores: Score[]): Part {
  if (scores.length === 0) return {};

  const asked = scores.map(({ name: score, question, values, verdicts, unreadable }) => {
    const { ask, judge, scale, per } = question;
    const episodes = units.filter(({ id }) => values.has(id)).length;
    const answers = scale ? `${scale.min}..${scale.max}` : 'yes/no';
    const put = { score, question: ask, judge: judge.name, scale: answers, per };
    return { labels: { ...put, episodes, verdicts, unreadable } };
  });
  const questions = tableSection(asked, {
    name: 'score_questions',
    title: 'The questions put to a judge afterwards',
    caption:
      'Scores are model-labelled, and exploratory since they were chosen after the run. The judge read what was said and done, ' +
      'and no prompt or parameter. Yes is 1, and an episode that is scored by turn has the mean of its turns.',
    warnings: scores
      .filter(({ labels }) => labels.length === 0)
      .map(({ name }) => `No person’s labels have been compared with the judge of ${name}.`),
    fields: {
      score: 'text',
      question: 'text',
      judge: 'text',
      scale: 'text',
      per: 'text',
      episodes: 'integer',
      verdicts: 'integer',
      unreadable: 'integer',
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
    warnings: thinAgreements(judged, 'texts'),
    fields: { score: 'text', ...AGREEMENT, kappa: (it) => it.kappa, bias: (it) => it.bias },
  });

  const findings = judged.map(
    ({ name, labeller, exact, n, kappa, scale }) =>
      `On ${name}, the judge and ${labeller} give the same answer to ${percent(exact)} of ${counted(n, 'text')}` +
      (kappa === null ? '.' : `; ${scale ? 'quadratic-weighted ' : ''}κ is ${decimal(kappa, 2)}.`),
  );
  const warnings = asked.flatMap(({ labels: { score, episodes } }) =>
    episodes < units.length
      ? `The score ${score} covers ${episodes} of ${counted(units.length, 'finished episode')}; the same "murmur score" goes on with the rest.`
      : [],
  );
  return [questions, agreements.length > 0 ? agreement : {}, { findings, warnings }];
}
