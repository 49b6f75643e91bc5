import { rollups, sum } from 'd3-array';
import { figuresOf } from '../../../analysis/compare.js';
import { decimal, signed } from '../../../analysis/wording.js';
import type { Draft } from '../../../core/study/claim.js';
import type { Answer } from './cases.js';
import { compareOn, rose, testRow, type Change } from './change.js';
import type { Readers } from './readers.js';
import { section, type Result } from './results.js';

const isRated = ({ letter, confidence }: Answer): boolean => letter !== null && confidence !== null;
const excess = ({ confidence, right }: Answer): number => Number(confidence) - Number(right);

const MEASURES = [
  { measure: 'overconfidence', label: 'overconfidence', of: excess },
  { measure: 'brier', label: 'Brier score', of: (answer: Answer) => excess(answer) ** 2 },
];

/** The expected calibration error: the gap between confidence and accuracy, within tenths of confidence. */
function errorOf(answers: Answer[]): number {
  const binOf = ({ confidence }: Answer): number =>
    Math.min(9, Math.floor(10 * Number(confidence)));
  const gaps = rollups(answers, (bin) => Math.abs(sum(bin, excess)), binOf);
  return sum(gaps, ([, gap]) => gap) / answers.length;
}

function calibrationOf(change: Change): Result[] {
  const { reader, stage } = change;
  const rated = change.pairs.filter(({ before, after }) => isRated(before) && isRated(after));
  const n = rated.length;
  if (stage !== 'revised' || n === 0) return [];

  const tested = MEASURES.map(({ measure, label, of }): Result => {
    const test = compareOn(label, change, (answer) => (isRated(answer) ? of(answer) : null));
    const [after = null, before = null] = test.means;
    const wording: Result['wording'] = () => ({
      found: `The ${label} of ${reader.name} ${rose(test) ? 'rose' : 'fell'}`,
      notFound: `The ${label} of ${reader.name} showed no clear change`,
      figures: `from ${decimal(before, 3)} to ${decimal(after, 3)}; ${figuresOf(test, (it) => signed(it, 3))}`,
    });
    const row = { measure, n, before, after, ...testRow(test) };
    return { reader, row, claim: reader.main ? test : undefined, wording };
  });

  const [before, after] = [
    errorOf(rated.map((it) => it.before)),
    errorOf(rated.map((it) => it.after)),
  ];
  return [
    ...tested,
    { reader, row: { measure: 'ece', n, before, after, difference: after - before } },
  ];
}

/** Whether stated confidence tracks accuracy better or worse after the exchange. */
export function calibration(readers: Readers, overall: Change[]): Draft {
  return section(readers, 'calibration', overall.flatMap(calibrationOf));
}
