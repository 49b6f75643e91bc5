import { rollups, sum } from 'd3-array';
import type { Part } from '../../../analysis/combine.js';
import { figuresOf, rose } from '../../../analysis/compare.js';
import { decimal, signed } from '../../../analysis/wording.js';
import type { Choice } from './cases.js';
import { compareOn, testRow, type Change } from './change.js';
import type { Readers } from './readers.js';
import { table, type Entry } from './results.js';

const isRated = ({ letter, confidence }: Choice): boolean => letter !== null && confidence !== null;
const excess = ({ confidence, right }: Choice): number => Number(confidence) - Number(right);

const MEASURES = [
  { measure: 'overconfidence', label: 'overconfidence', of: excess },
  { measure: 'brier', label: 'Brier score', of: (answer: Choice) => excess(answer) ** 2 },
];

/** The expected calibration error: the gap between confidence and accuracy, within tenths of confidence. */
function errorOf(answers: Choice[]): number {
  const binOf = ({ confidence }: Choice): number =>
    Math.min(9, Math.floor(10 * Number(confidence)));
  const gaps = rollups(answers, (bin) => Math.abs(sum(bin, excess)), binOf);
  return sum(gaps, ([, gap]) => gap) / answers.length;
}

function calibrationOf(change: Change): Entry[] {
  const { reader, stage } = change;
  const rated = change.pairs.filter(({ before, after }) => isRated(before) && isRated(after));
  const n = rated.length;
  if (stage !== 'revised' || n === 0) return [];

  const tested = MEASURES.map(({ measure, label, of }): Entry => {
    const test = compareOn(label, change, (answer) => (isRated(answer) ? of(answer) : null));
    const [after = null, before = null] = test.means;
    const wording: Entry['wording'] = () => ({
      found: `The ${label} of ${reader.name} ${rose(test) ? 'rose' : 'fell'}`,
      notFound: `The ${label} of ${reader.name} showed no clear change`,
      figures: `from ${decimal(before, 3)} to ${decimal(after, 3)}; ${figuresOf(test, (it) => signed(it, 3))}`,
    });
    const row = { measure, n, before, after, ...testRow(test) };
    return { reader, row, claim: reader.main ? test : undefined, wording };
  });

  const before = errorOf(rated.map((it) => it.before));
  const after = errorOf(rated.map((it) => it.after));
  const row = { measure: 'ece', n, before, after, difference: after - before };
  return [...tested, { reader, row }];
}

/** Whether stated confidence tracks accuracy better or worse after the exchange. */
export function calibration(readers: Readers, overall: Change[]): Part {
  return table(readers, 'calibration', overall.flatMap(calibrationOf));
}
