import type { VNode } from 'preact';
import { counted } from '../../../../core/values/text.js';
import {
  formatColumns,
  keyLength,
  MISSING,
  MISSING_MEANS,
} from '../../../../report/format-columns.js';
import type { Results } from '../../results.js';
import type { Sweep } from '../data/hooks.js';
import { hrefWith, sweepHref } from '../data/route.js';
import { Warnings } from '../parts/notice.js';
import { Table } from '../parts/table.js';
import { words } from '../parts/wording.js';
import { Analysis } from './analysis.js';
import { Download } from './download.js';
import type { TabProps } from './tab-props.js';

function Shown({ table, sweep }: { table: Results['tables'][number]; sweep: string }): VNode {
  const { name, title, caption, warnings, rows, total, contrasts } = table;
  const columns = formatColumns(table);

  function pairsOf(row: number): VNode | undefined {
    const contrast = contrasts?.[row];
    if (!contrast) return undefined;
    return <a href={sweepHref(sweep, ['pairs'], { contrast: JSON.stringify(contrast) })}>Pairs</a>;
  }

  return (
    <section class="card">
      <div class="heading">
        <h2>{title}</h2>
        <span class="spacer" />
        <Download sweep={sweep} table={name} format="csv" />
        <Download sweep={sweep} table={name} format="tex" />
      </div>
      <p class="muted">{caption}</p>
      <Warnings warnings={warnings} />
      {total === 0 ? (
        <p class="empty">No rows: the data give nothing here.</p>
      ) : (
        <Table<number>
          label={title}
          labels={keyLength(columns) + (contrasts ? 1 : 0)}
          rows={[...rows.keys()]}
          columns={[
            contrasts !== undefined && { name: 'episodes', cell: pairsOf },
            ...columns.map(({ name, numeric, cells }) => ({
              name: words(name),
              numeric,
              cell: (row: number) =>
                (numeric ? cells[row]?.replaceAll('-', '−') : cells[row]) ?? MISSING,
            })),
          ]}
        />
      )}
      <p class="muted">
        {total > rows.length && `The first ${rows.length} of ${counted(total, 'row')}. `}
        {columns.some(({ cells }) => cells.includes(null)) && `${MISSING_MEANS} `}
        The CSV is whole and unrounded.
      </p>
    </section>
  );
}

/** The tables that the analysis reads, which are too long for a page. */
function Data({ status, cells, offspring }: Sweep): VNode {
  const isScored = offspring.some(({ parent }) => parent?.kind === 'score');

  return (
    <section class="card">
      <h2>Data</h2>
      <p class="muted">Every row so far as CSV, with a column for each parameter.</p>
      <div class="heading">
        {[...cells.tables, ...(isScored ? ['scores'] : [])].map((table) => (
          <Download
            key={table}
            sweep={status.name}
            table={table}
            format="csv"
            label={`${table}.csv`}
          />
        ))}
      </div>
    </section>
  );
}

export function Tables({ query, ...sweep }: TabProps): VNode {
  return (
    <>
      <Analysis {...sweep}>
        {({ tables }) => {
          const chosen = tables.find(({ name }) => name === query.table) ?? tables[0];
          if (!chosen) return <p class="card empty">This study's analysis has no tables.</p>;

          return (
            <div class="tables">
              <nav aria-label="Tables">
                {tables.map(({ name, title }) => (
                  <a
                    key={name}
                    href={hrefWith({ table: name })}
                    aria-current={name === chosen.name ? 'page' : undefined}
                  >
                    {title}
                  </a>
                ))}
              </nav>
              <Shown key={chosen.name} table={chosen} sweep={sweep.status.name} />
            </div>
          );
        }}
      </Analysis>
      <Data {...sweep} />
    </>
  );
}
