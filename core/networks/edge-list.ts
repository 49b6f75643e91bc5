import { z } from 'zod';
import { InputError } from '../input/errors.js';
import { isBlank, nameKey, requiredText } from '../items/cell.js';
import type { DataFile } from '../items/data-file.js';
import { eachRow } from '../items/each-row.js';
import { numberIn } from '../values/spelling.js';
import { excerpt } from '../values/text.js';
import { bothWays, type Link } from './link.js';

export const edgeListSchema = z.strictObject({
  file: z.string(),
  directed: z
    .boolean()
    .describe('True: the first node observes the second. False: each the other.'),
  first: z.int().min(0).default(0).describe('The number that the file gives seat 0.'),
});
export type EdgeList = z.infer<typeof edgeListSchema>;

export const EDGE_LIST_CURE = 'for an edge list, write { file: PATH, directed: false }, or true';

const HEADERS = ['observer observed', 'source target', 'from to', 'src dst', 'node1 node2'].map(
  (pair) => pair.split(' '),
);

type Row = { line: number; cells: unknown[] };

const isNumber = (cell: unknown): boolean => numberIn(String(cell)) !== undefined;

function rowsOf(file: DataFile): Row[] {
  if (file.kind === 'grid') return file.rows;

  const names = Object.keys(file.rows[0]?.values ?? {});
  const rows = file.rows.map(({ line, values }) => ({
    line,
    cells: names.map((name) => values[name]),
  }));
  return [{ line: 1, cells: names }, ...rows];
}

/** Each row as its two nodes. Nodes that are names need a header, or the first edge could be one. */
function endsOf(file: DataFile): Row[] {
  const [top, ...rest] = rowsOf(file);
  if (!top) return [];

  const keys = top.cells.map((cell) => nameKey(String(cell)));
  const header = HEADERS.find((pair) => pair.every((name) => keys.includes(name)));
  if (header) {
    return rest.map(({ line, cells }) => ({
      line,
      cells: header.map((name) => cells[keys.indexOf(name)]),
    }));
  }

  const refuse = (line: number, fault: string): InputError =>
    new InputError({
      file: file.path,
      line,
      message: `${fault}; give each edge a row, below the header source,target`,
    });
  if (!top.cells.slice(0, 2).every(isNumber))
    throw refuse(top.line, 'this row may be a header or an edge');

  // A third number is a weight. More are an adjacency list or matrix.
  const wide = [top, ...rest].find(
    ({ cells }) => cells.length !== top.cells.length || !cells.slice(3).every(isBlank),
  );
  if (wide) throw refuse(wide.line, 'this row is no pair of nodes');
  return [top, ...rest].map(({ line, cells }) => ({ line, cells: cells.slice(0, 2) }));
}

/** An edge list's links. Numbers are seats, and names take the seats in the order in which they appear. */
export function linksIn(files: DataFile[], { directed, first }: EdgeList): Link[] {
  const lists = files.map((file) => ({ path: file.path, rows: endsOf(file) }));
  const nodes = lists.flatMap(({ rows }) => rows.flatMap(({ cells }) => cells));
  const areNumbered = 2 * nodes.filter(isNumber).length > nodes.length;
  const named = new Map<string, number>();

  function seatOf(cell: unknown): number {
    const node = requiredText(cell, 'a node');
    if (!areNumbered) {
      named.set(node, named.get(node) ?? named.size);
      return named.get(node) ?? 0;
    }

    const seat = (numberIn(node) ?? NaN) - first;
    if (Number.isInteger(seat) && seat >= 0) return seat;
    throw new InputError(
      `the node "${excerpt(node, 40)}" is no whole number from ${first}; correct it`,
    );
  }

  const edges = lists.flatMap(({ path, rows }) =>
    eachRow(path, rows, ({ cells: [from, to] }): Link => {
      const link = [seatOf(from), seatOf(to)] as const;
      if (link[0] !== link[1]) return link;
      throw new InputError('this edge links a node to itself; remove it');
    }),
  );

  const distinct = new Map(
    (directed ? edges : bothWays(edges)).map((link) => [String(link), link]),
  );
  return [...distinct.values()].sort(([a, b], [c, d]) => a - c || b - d);
}
