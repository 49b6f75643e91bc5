import { percent } from '../../../analysis/wording.js';
import type { Cells } from '../../../core/views/cells.js';
import { columns, joined } from './text.js';

const MOST_ROWS = 24;

/** The headline figure per cell. */
export function cellsText({ axes, cells, headline, baselines }: Cells): string {
  const asked = cells.some(({ questions }) => questions > 0);
  const partial = cells.some(({ coverage }) => (coverage ?? 1) < 1);
  const rows = cells
    .slice(0, MOST_ROWS)
    .map(({ labels, completed, mean, coverage, invalid, questions }) => [
      ...axes.map((axis) => labels[axis]),
      completed,
      mean,
      ...(partial ? [typeof coverage === 'number' ? percent(coverage) : null] : []),
      ...(asked ? [questions > 0 ? `${((100 * invalid) / questions).toFixed(1)}%` : null] : []),
    ]);

  return joined([
    columns(
      [
        ...axes,
        'episodes',
        `mean ${headline}`,
        ...(partial ? ['coverage'] : []),
        ...(asked ? ['invalid'] : []),
      ],
      rows,
    ),
    partial &&
      'A mean leaves out missing values, such as abstentions; coverage is the share that it rests on.',
    cells.length > MOST_ROWS &&
      `… and ${cells.length - MOST_ROWS} more cells, which the report has.`,
    baselines.length > 0 &&
      `${asked ? 'Rule-based agents played beside the models' : 'Rule-based agents played, not language models'}: ${baselines.join(', ')}.`,
  ]);
}
