import { group, groups } from 'd3-array';
import { groupCells } from '../../../analysis/groups.js';
import { splitModelName } from '../../../core/calls/model.js';
import type { SweepData } from '../../../core/study/sweep-data.js';
import type { Columns, Row } from '../../../core/values/table.js';
import type { Params } from '../params.js';
import type { Question } from '../questions/question.js';
import { seatsOf } from '../seats.js';
import type { Case } from './cases.js';

export const READS = {
  self: 'no peer',
  reasoning: 'reasoning',
  answer_only: 'answer only',
  misleading: 'misleading reasoning',
};

/** One model in one cell. Cells are never pooled: they share calls, so an answer would count twice. */
export interface Reader {
  cell: { id: string };
  params: Params;
  /** The cell's axes, then `model` and `peer`: the leading columns of its rows. */
  labels: Row;
  cases: Case[];
  gated: boolean;
  /** It revised every answer, and no peer lied: review, gates and signals can be scored from it. */
  shadow: boolean;
  /** Findings and figures are about these; the rest are their controls and live gates. */
  main: boolean;
  /** For people: `phi3`, `gemma2's reasoning` (null when it reads no one), and ` (shuffle=false)`. */
  model: string;
  source: string | null;
  context: string;
  /** `reading gemma2's reasoning`, with any gate and the context. */
  action: string;
  /** The model and its action: different for every reader. */
  name: string;
}

export interface Readers {
  /** The columns of `labels`. */
  columns: Columns;
  all: Reader[];
  items: Question[];
}

export function readersOf(data: SweepData<Params>, cases: Case[]): Readers {
  const grouping = groupCells(data);
  const byCell = group(cases, ({ initial }) => initial.unit.cell.id);
  const short = shortNames(data.cells.flatMap(({ params }) => seatsOf(params)));

  const found = data.cells.flatMap((cell) =>
    groups(byCell.get(cell.id) ?? [], ({ seat }) => seat.label).map(([label, own]) => {
      const { exchange, gate } = cell.params;
      const peer = own[0]?.seat.peer ?? '';
      const peers = peer.split(' + ').map(short).join(' and ');
      const source = exchange === 'self' ? null : `${peers}'s ${READS[exchange]}`;
      const gated = gate !== 'always';

      const looking = source === null ? 'looking again alone' : `reading ${source}`;
      const action = gated ? `${looking} behind the gate "${gate}"` : looking;
      const labels: Row = { ...grouping.of(cell)?.labels, model: label, peer };
      return { cell, labels, cases: own, gated, model: short(label), source, action };
    }),
  );

  const ungated = found.filter(({ gated }) => !gated);
  const main = ['reasoning', 'answer_only', 'misleading', 'self']
    .map((exchange) => ungated.filter(({ cell }) => cell.params.exchange === exchange))
    .find((readers) => readers.length > 0);

  const all = found.map((reader): Reader => {
    const { cell, model, gated } = reader;
    const namesakes = found.filter((it) => it.model === model && it.action === reader.action);
    const apart = groupCells({ axes: data.axes, cells: namesakes.map((it) => it.cell) });
    const context = namesakes.length > 1 ? ` (${apart.of(cell)?.name})` : '';
    const action = reader.action + context;
    const misled = cell.params.exchange === 'misleading';

    const roles = { shadow: !gated && !misled, main: misled || (main ?? found).includes(reader) };
    return {
      ...reader,
      ...roles,
      params: cell.params,
      context,
      action,
      name: `${model} ${action}`,
    };
  });
  const items = [...new Set(cases.map(({ item }) => item))];
  return { columns: { ...grouping.columns, model: 'text', peer: 'text' }, all, items };
}

/** Models go without their endpoints, unless that would give two of them one name. */
function shortNames(seats: { label: string }[]): (label: string) => string {
  const labels = [...new Set(seats.map(({ label }) => label))];
  const short = (label: string): string => splitModelName(label).model;
  return new Set(labels.map(short)).size === labels.length ? short : String;
}
