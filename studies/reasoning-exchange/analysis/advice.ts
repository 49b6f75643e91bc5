import { mean, sum } from 'd3-array';
import type { Part } from '../../../analysis/combine.js';
import { rose } from '../../../analysis/compare.js';
import type { Wording } from '../../../analysis/verdicts.js';
import { clauses, decimal, interval, points, signed } from '../../../analysis/wording.js';
import type { VerdictOf } from '../../../core/study/claim.js';
import { settled } from '../scores.js';
import type { Case } from './cases.js';
import { movementOf, rowOf, testRow, type Change } from './change.js';
import type { Options } from './options.js';
import type { Readers } from './readers.js';
import { table, type Entry } from './results.js';
import { isWeighted, netValue, reviewCalls, weightWarnings, worthTest } from './worth.js';

/** Should this model read that one, in this domain? */
export function advice(readers: Readers, byDomain: Change[], options: Options): Part {
  const revised = byDomain.filter(({ reader, stage }) => reader.shadow && stage === 'revised');
  const controls = revised.filter(({ control, pairs }) => control === 'self' && pairs.length > 0);
  const aloneFor = ({ reader, segment }: Change): Change | undefined =>
    controls.find((it) => it.reader === reader && it.segment === segment);

  const changes = revised.filter(({ control }) => control === 'initial');
  const results = changes.map((change) => appraise(change, aloneFor(change), options));
  const routes = results.map(({ reader, row }) => ({ reader, row }));

  return [
    table(readers, 'net_value', results, weightWarnings(options, readers.items)),
    table(readers, 'routing', routes),
  ];
}

/** `alone` is the same change net of a second look alone, if the sweep has that control. */
function appraise(change: Change, alone: Change | undefined, options: Options): Entry {
  const { reader, cases, segment } = change;
  const worth = (entry: Case): number => netValue(entry, 'always', 'review', options);
  const claim = worthTest(change, worth, options);
  const total = sum(cases, worth);
  const calls = mean(cases, (entry) => reviewCalls(entry, 'always', 'review')) ?? 0;

  function wording(verdictOf: VerdictOf): Wording {
    const { model, source, context } = reader;
    const where = `In ${segment ?? 'questions without a domain'}${context}`;
    const act = source === null ? 'look again alone' : `read ${source}`;
    const gain =
      source === null || (alone && verdictOf(alone.test).holds && rose(alone.test))
        ? `should ${act}`
        : `gains from ${source}, but ${alone ? 'not clearly more than from a second look alone' : 'a second look alone was not played, and may do as much'}`;

    const figures = clauses(
      `${movementOf(change)}; ${decimal(calls, 1)} more calls an answer`,
      alone && `${points(alone.test.difference)} net of a second look alone`,
      isWeighted(options) &&
        `at your weights the net value is ${signed(claim.difference)} an answer, ${interval(claim.interval(), signed)}`,
    );
    return {
      found: `${where}, ${model} ${rose(claim) ? gain : `should not ${act}`}`,
      notFound: `${where}, the data do not show whether ${model} should ${act}`,
      figures,
    };
  }

  const value = { review_calls: calls, net_value: total, per_answer: claim.difference };
  const route = { exchange: reader.params.exchange, review: settled(total) > 0 };
  const verdict = rose(claim) ? 'review' : 'keep';
  const row = { ...rowOf(change), ...testRow(claim), ...value, ...route, verdict };
  return { reader, row, claim, wording: reader.main ? wording : undefined };
}
