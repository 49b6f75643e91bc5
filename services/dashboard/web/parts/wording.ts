import type { Row, Value } from '../../../../core/values/table.js';
import type { Status } from '../../../../core/views/status.js';
import { formatColumns } from '../../../../report/format-columns.js';
import { cellText } from '../../../cli/print/text.js';

/** `not_recovered` as "not recovered". */
export function words(name: string): string {
  return name.replaceAll('_', ' ');
}

/** A measured value, rounded as the CLI rounds it. */
export function valueText(value: Value | undefined): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  return typeof value === 'number' ? cellText(value).replace('-', '−') : cellText(value);
}

/** Numbers that stand in one column, rounded alike and as the report's tables are. */
export function columnTexts(values: (Value | undefined)[]): string[] {
  const rows = values.map((value = null) => ({ value }));
  const [column] = formatColumns({ columns: { value: 'number' }, rows });
  return rows.map((_, at) => column?.cells[at]?.replaceAll('-', '−') ?? '–');
}

/** A parameter's value. Rounding could make two of them look the same. */
export function labelText(value: Value | undefined): string {
  return String(value ?? '–');
}

/** "game pgg, links 12". */
export function cellName(labels: Row, axes: string[]): string {
  return axes.map((axis) => `${words(axis)} ${labelText(labels[axis])}`).join(', ');
}

/** A total that leaves out a model must say so. */
export function costName({ totals, spend }: Status): string {
  const isPartial = totals.cost !== null && spend.some(({ cost }) => cost === null);
  return isPartial ? 'cost (in part)' : 'cost';
}

/** Prices are in the currency of murmur.yaml, which has no name. */
export function costText(cost: number | null): string {
  if (cost === null) return 'no price';
  return cost > 0 && cost < 0.01 ? cost.toPrecision(2) : cost.toFixed(2);
}
