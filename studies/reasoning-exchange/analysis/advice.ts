import { mean, sum } from 'd3-array';
import { combine } from '../../../analysis/combine.js';
import type { Wording } from '../../../analysis/verdicts.js';
import { decimal, interval, points, signed } from '../../../analysis/wording.js';
import type { Draft, VerdictOf } from '../../../core/study/claim.js';
import { settled } from '../scores.js';
import type { Case } from './cases.js';
import { movementOf, rose, rowOf, testRow, type Change } from './change.js';
import type { Options } from './options.js';
import type { Readers } from './readers.js';
import { section, type Result } from './results.js';
import { isWeighted, netValue, reviewCalls, weightWarnings, worthTest } from './worth.js';

/** Should this model read that one, in this domain? */
export function advice(readers: Readers, byDomain: Change[], options: Options): Draft {
  const revised = byDomain.filter(({ reader, stage }) => reader.shadow && stage === 'revised');
  const controls = revised.filter(({ control, pairs }) => control === 'self' && pairs.length > 0);

  const results = revised
    .filter(({ control }) => control === 'initial')
    .map((change) => {
      const alone = controls.find(
        (it) => it.reader === change.reader && it.segment === change.segment,
      );
      return appraise(change, alone, options);
    });
  const routes = results.map(({ reader, row }) => ({ reader, row }));

  return combine([
    section(readers, 'net_value', results, weightWarnings(options, readers.items)),
    section(readers, 'routing', routes),
  ]);
}

/** `alone` is the same change net of a second look alone, if the sweep has that control. */
function appraise(change: Change, alone: Change | undefined, options: Options): Result {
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
      !alone || (verdictOf(alone.test).holds && rose(alone.test))
        ? `should ${act}`
        : `gains from ${source}, but not clearly more than from a second look alone`;

    const figures = [
      `${movementOf(change)}; ${decimal(calls, 1)} more calls an answer`,
      alone && `${points(alone.test.difference)} net of a second look alone`,
      isWeighted(options) &&
        `at your weights the net value is ${signed(claim.difference)} an answer, ${interval(claim.interval(), signed)}`,
    ];
    return {
      found: `${where}, ${model} ${rose(claim) ? gain : `should not ${act}`}`,
      notFound: `${where}, the data do not show whether ${model} should ${act}`,
      figures: figures.filter(Boolean).join('; '),
    };
  }

  const value = { review_calls: calls, net_value: total, per_answer: claim.difference };
  const route = { exchange: reader.params.exchange, review: settled(total) > 0 };
  return {
    reader,
    row: { ...rowOf(change), ...testRow(claim), ...value, ...route, verdict: 'unclear' },
    ifHolds: { verdict: rose(claim) ? 'review' : 'keep' },
    claim,
    wording: reader.main ? wording : undefined,
  };
}
