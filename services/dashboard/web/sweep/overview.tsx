import { sum } from 'd3-array';
import type { VNode } from 'preact';
import type { Spend } from '../../../../core/calls/spend.js';
import { FLAWS, type Flaw } from '../../../../core/replies/reply-shares.js';
import type { Row } from '../../../../core/values/table.js';
import type { Status } from '../../../../core/views/status.js';
import { amount, cachedShare, duration } from '../../../cli/print/text.js';
import { useSweeps } from '../data/hooks.js';
import { SweepTree } from '../parts/sweep-tree.js';
import { Table } from '../parts/table.js';
import { Values } from '../parts/values.js';
import { costName, costText, labelText } from '../parts/wording.js';
import { CellGrid } from './cell-grid.js';
import type { TabProps } from './tab-props.js';

function flightFigures({ in_flight: { calls, oldest } }: Status): Row {
  return { in_flight: calls, ...(oldest && { 'oldest call': duration(oldest.seconds) }) };
}

function spendFigures(status: Status): Row {
  const { totals, limits, pace, in_flight } = status;
  const within = (used: string, limit: number | undefined): string =>
    limit === undefined ? used : `${used} of ${amount(limit)}`;

  return {
    calls: within(amount(totals.calls), limits.calls),
    tokens: within(amount(totals.tokens), limits.tokens),
    [costName(status)]: within(costText(totals.cost), limits.cost),
    ...(pace && { 'calls a second': pace.calls_per_second.toFixed(1) }),
    ...((pace || in_flight.calls > 0) && flightFigures(status)),
  };
}

const SHARE = new Intl.NumberFormat('en-US', { style: 'percent', maximumSignificantDigits: 3 });

/** The share of a model's replies with this flaw. An embedder has none to count. */
function flawText({ replies }: Status, { model }: Spend, flaw: Flaw): VNode | string {
  const own = replies.filter((count) => count.model === model);
  const [flawed, all] = [sum(own, (count) => count[flaw]), sum(own, (count) => count.replies)];
  if (flawed === 0) return all === 0 ? '–' : SHARE.format(0);

  return (
    <span class="tag bad" title={`${amount(flawed)} of ${amount(all)} replies`}>
      {SHARE.format(flawed / all)}
    </span>
  );
}

function Offspring({ status }: { status: Status }): VNode | null {
  const { data = [], refresh } = useSweeps(status.name);
  if (data.length === 0) return null;

  return (
    <section class="card flat">
      <h2>Forks and scores</h2>
      <SweepTree sweeps={data} onDone={refresh} />
    </section>
  );
}

function Spending({ status }: { status: Status }): VNode {
  if (status.spend.length === 0) {
    return (
      <>
        {status.in_flight.calls > 0 && <Values large values={flightFigures(status)} />}
        <p class="muted">No language model has replied.</p>
      </>
    );
  }

  return (
    <>
      <Values large values={spendFigures(status)} />
      <Table<Spend>
        label="Spend by model"
        rows={status.spend}
        columns={[
          { name: 'model', cell: (row) => row.model },
          { name: 'served as', cell: (row) => row.served },
          { name: 'calls', numeric: true, cell: (row) => amount(row.calls) },
          { name: 'reused', numeric: true, cell: (row) => amount(row.reused) },
          { name: 'tokens in', numeric: true, cell: (row) => amount(row.input_tokens) },
          { name: 'cached', numeric: true, cell: cachedShare },
          { name: 'tokens out', numeric: true, cell: (row) => amount(row.output_tokens) },
          { name: 'cost', numeric: true, cell: (row) => costText(row.cost) },
          ...FLAWS.map((flaw) => ({
            name: flaw,
            numeric: true,
            cell: (row: Spend) => flawText(status, row, flaw),
          })),
        ]}
      />
    </>
  );
}

export function Overview(props: TabProps): VNode {
  const { axes, cells, fork } = props.cells;
  const fixed = Object.entries(cells[0]?.labels ?? {})
    .filter(
      ([name, value]) => value !== null && !axes.includes(name) && !fork?.changed.includes(name),
    )
    // A long value's label is a hash, which is for exports.
    .filter(([, value]) => !/^#[\da-f]{8}$/.test(String(value)))
    .map(([name, value]) => [name, labelText(value)]);

  return (
    <>
      {fork && fork.treatments.length > 0 && (
        <section class="card">
          <h2>What is changed</h2>
          {fork.treatments.map((treatment) => (
            <p class="text">In a treated arm, {treatment}.</p>
          ))}
        </section>
      )}
      <CellGrid {...props} />
      <Offspring status={props.status} />
      <section class="card">
        <h2>Spend</h2>
        <Spending status={props.status} />
      </section>
      <section class="card">
        <h2>The same in every cell</h2>
        <Values values={Object.fromEntries(fixed)} />
      </section>
    </>
  );
}
