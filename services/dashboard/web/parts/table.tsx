import type { ComponentChildren, VNode } from 'preact';
import { joined } from '../../../cli/print/text.js';
import { pinned, usePinnedLabels } from './pin-labels.js';

export interface Column<Row> {
  name: string;
  numeric?: boolean;
  /** `href` sorts the rows by it. `order` is how they are sorted by it now, if they are. */
  sort?: { href: string; order: 'ascending' | 'descending' | undefined };
  cell(row: Row): ComponentChildren;
}

interface Props<Row> {
  label: string;
  columns: (Column<Row> | false)[];
  rows: Row[];
  /** How many leading columns name a row, and so stay in view. */
  labels?: number;
  /** For rows that may move while one of them has the focus. */
  keyOf?(row: Row): string;
}

/** A table that scrolls sideways, by keyboard too, when it is wider than the page. */
export function Table<Row>({ label, columns, rows, labels = 1, keyOf }: Props<Row>): VNode {
  const shown = columns.filter((column) => column !== false);
  const scroller = usePinnedLabels();
  const placed = (numeric: boolean | undefined, at: number): object => {
    const pin = at < labels ? pinned(at) : undefined;
    return { ...pin, class: joined([pin?.class, numeric && 'number'], ' ') };
  };

  return (
    <div ref={scroller} class="scroll" role="region" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {shown.map(({ name, numeric, sort }, at) => (
              <th scope="col" aria-sort={sort?.order} {...placed(numeric, at)}>
                {sort ? <a href={sort.href}>{name}</a> : name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf?.(row)}>
              {shown.map(({ numeric, cell }, at) => (
                <td {...placed(numeric, at)}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
