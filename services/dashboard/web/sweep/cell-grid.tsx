import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { counted } from '../../../../core/values/text.js';
import { amount, joined } from '../../../cli/print/text.js';
import { adjust, sweepHref } from '../data/route.js';
import { PAGE_SIZE, pageIn, Pages } from '../parts/pages.js';
import { pinned, usePinnedLabels } from '../parts/pin-labels.js';
import { shadeOf } from '../parts/shade.js';
import { cellName, labelText, words } from '../parts/wording.js';
import { arrangeCells, meanFormat, type Cell } from './arrange-cells.js';
import type { TabProps } from './tab-props.js';

interface TileProps {
  cell: Cell;
  level: number | null;
  mean: string;
  name: string;
  href: string;
}

function Tile({ cell, level, mean, name, href }: TileProps): VNode {
  const { episodes, completed, failed, invalid, questions, coverage } = cell;
  const flaws = joined(
    [
      typeof coverage === 'number' &&
        coverage < 1 &&
        `${Math.floor(1000 * coverage + 1e-9) / 10}% coverage`,
      failed > 0 && `${amount(failed)} failed`,
      invalid > 0 && `${amount(invalid)} of ${amount(questions)} replies invalid`,
    ],
    ', ',
  );

  return (
    <a class={`tile ${level === null ? '' : shadeOf(level)}`} href={href} title={name}>
      <span class="unseen">{name}: </span>
      <strong>{mean}</strong>
      <span>
        {amount(completed)} of {amount(episodes)}
      </span>
      {flaws && <span>{flaws}</span>}
      {completed < episodes && (
        <span class="fill" style={{ width: `${(100 * completed) / episodes}%` }} />
      )}
    </a>
  );
}

export function CellGrid({ status, cells, query }: TabProps): VNode {
  const grid = useMemo(() => arrangeCells(cells, query.across), [cells, query.across]);
  const { choices, across, columns, down, rows } = grid;
  const meanText = meanFormat(grid);
  const scroller = usePinnedLabels();

  const page = Math.min(pageIn(query), Math.ceil(rows.length / PAGE_SIZE) || 1);

  function line({ labels, slots }: (typeof rows)[number]): VNode {
    return (
      <tr>
        {labels.map((label, at) => (
          <th scope="row" {...pinned(at)}>
            {labelText(label)}
          </th>
        ))}
        {slots.map((slot) => (
          <td>
            {slot && (
              <Tile
                {...slot}
                mean={meanText(slot.cell.mean)}
                name={cellName(slot.cell.labels, cells.axes)}
                href={sweepHref(status.name, ['episodes'], { cell: slot.cell.id })}
              />
            )}
          </td>
        ))}
      </tr>
    );
  }

  return (
    <section class="card">
      <div class="heading">
        <h2>{counted(cells.cells.length, 'cell')}</h2>
        <span class="spacer" />
        {choices.length > 1 && (
          <label>
            Across
            <select
              value={across}
              onChange={({ currentTarget }) => adjust({ across: currentTarget.value, page: null })}
            >
              {choices.map((axis) => (
                <option value={axis}>{words(axis)}</option>
              ))}
            </select>
          </label>
        )}
      </div>
      <p class="muted">
        Mean <strong>{words(cells.headline)}</strong> over each cell's finished episodes.{' '}
        {cells.cells.some(({ mean }) => mean !== null) &&
          `A stronger colour is higher, ${grid.sharedScale ? 'from 0 to 1' : 'within its row'}. `}
        A cell opens its episodes.
      </p>

      <div ref={scroller} class="scroll">
        <table class="grid" aria-label="Cells">
          <thead>
            <tr>
              {down.map((axis, at) => (
                <th scope="col" {...pinned(at)}>
                  <span class="axis">{words(axis)}</span>
                </th>
              ))}
              {columns.map((value) => (
                <th scope="col">
                  {across && <span class="axis">{words(across)}</span>} {across && labelText(value)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>{rows.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(line)}</tbody>
        </table>
      </div>
      <Pages of="cells" page={page} total={rows.length} />
    </section>
  );
}
