import { z } from 'zod';
import { episodesByName } from '../../adapters/postgres/episodes.js';
import { keyOf, rowsAfter } from '../../adapters/postgres/metric-rows.js';
import { shapesOf, type TableShape } from '../../adapters/postgres/metric-schema.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { possibleTables } from '../../analysis/analyse-study.js';
import type { AnalysedCell } from '../../core/cells/cell.js';
import { InputError, NotFoundError, suggest } from '../../core/input/errors.js';
import type { View } from '../../core/study/code.js';
import type { Study } from '../../core/study/study.js';
import { ADDED_MEASURES } from '../../core/sweep/added-measure.js';
import {
  valueSchema,
  type Columns,
  type ColumnType,
  type Row,
  type Value,
} from '../../core/values/table.js';
import type { Analysis } from '../../core/views/analysis.js';
import type { TablePage } from '../../core/views/cells.js';
import { studyOf, type Context } from '../context.js';
import { addedPage } from '../measures/results.js';
import { SCORE_COLUMNS, scoreRows } from '../scores/results.js';
import { scoresOf } from '../scores/stored.js';
import { ensureTables } from '../tables/rebuild.js';
import { withPrompts } from './calls-with-prompts.js';
import { labelledCells } from './cells.js';
import { fittedStudy } from './fitted-study.js';
import { logTablePage, pageInOrderOfPlay } from './log-tables.js';

/** A prompt holds the whole conversation so far. */
const PROMPTS_PER_PAGE = 200;

export interface TableQuery {
  after?: string | undefined;
  limit: number;
  /** Adds to `calls` what each call was sent, and its agent's role. */
  prompts?: boolean | undefined;
  /** Called only for a table that is no metric table. */
  analyse(): Promise<Analysis>;
}

function typeOf(values: (Value | undefined)[]): ColumnType {
  const present = values.filter((value) => value !== null && value !== undefined);
  if (present.length === 0 || typeof present[0] === 'string') return 'text';
  if (typeof present[0] === 'boolean') return 'boolean';
  return present.every((value) => Number.isInteger(value) && Math.abs(Number(value)) < 2 ** 31)
    ? 'integer'
    : 'number';
}

/** Prompt templates and a program would fill every row, so they are a column only when they vary. */
function paramsOf({ program }: Study, cells: AnalysedCell[], axes: string[]): string[] {
  return Object.keys(cells[0]?.labels ?? {}).filter(
    (name) => !['prompts', program].includes(name) || axes.includes(name),
  );
}

function cursorFrom(after: string | undefined, { key }: TableShape): Value[] {
  if (after === undefined) return [];
  try {
    const values: unknown = JSON.parse(Buffer.from(after, 'base64url').toString());
    return z
      .array(valueSchema)
      .length(key.length + 1)
      .parse(values);
  } catch {
    throw new InputError('"after" must be the "next" of an earlier page of this table');
  }
}

async function metricPage(
  context: Context,
  sweep: SweepRow,
  [table, shape]: [string, TableShape],
  { after, limit }: TableQuery,
  view?: View,
): Promise<TablePage> {
  const study = studyOf(context, sweep);
  if (after === undefined) await ensureTables(context, study);

  if (study.inOrderOfPlay?.includes(table)) {
    const page = await pageInOrderOfPlay(context, sweep, table, { after, limit });
    return withSettings(context, sweep, { columns: shape.columns, ...page });
  }

  const { rows, full } = await rowsAfter(
    context.db,
    { study, sweep: sweep.name, table, where: view?.where },
    cursorFrom(after, shape),
    limit,
  );
  const last = full ? rows.at(-1) : undefined;
  const cursor = last && JSON.stringify(keyOf(last, shape));
  const next = cursor ? Buffer.from(cursor).toString('base64url') : null;

  const { columns } = view ?? shape;
  return withSettings(context, sweep, { columns, rows: view ? rows.map(view.row) : rows, next });
}

function wholeRows(rows: Row[], settings: Record<string, Row>): Row[] {
  // V8 copies an object at once, where adding a property to the copy takes far longer.
  const blanks = new Map<unknown, Row>();
  return rows.map((row) => {
    const blank =
      blanks.get(row.episode) ??
      JSON.parse(JSON.stringify({ ...settings[String(row.episode)], ...row }));
    blanks.set(row.episode, blank);
    return Object.assign({ ...blank }, row);
  });
}

/** Adds to each row its episode's item, seed and parameters. */
async function withSettings(
  context: Context,
  sweep: SweepRow,
  { columns, rows, next }: TablePage,
): Promise<TablePage> {
  const names = [...new Set(rows.map((row) => String(row.episode)))];
  const heads = await episodesByName(context.db, sweep.id, names);

  const { axes, cells } = await labelledCells(context, sweep);
  const { items } = await context.definitionOf(sweep);
  const own: Columns = {
    episode: 'text',
    ...(items.size > 0 && { item: 'text' }),
    seed: 'integer',
    ...columns,
  };
  const params = paramsOf(studyOf(context, sweep), cells, axes).map((name) => ({
    name,
    column: Object.hasOwn(own, name) ? `param_${name}` : name,
    type: typeOf(cells.map(({ labels }) => labels[name])),
  }));

  const labels = new Map(cells.map((cell) => [cell.id, cell.labels]));
  const settings = Object.fromEntries<Row>(
    heads.map(({ episode, item, seed, cell }) => [
      episode,
      {
        ...('item' in own && { item }),
        seed,
        ...Object.fromEntries(
          params.map(({ name, column }) => [column, labels.get(cell)?.[name] ?? null]),
        ),
      },
    ]),
  );

  return {
    columns: { ...own, ...Object.fromEntries(params.map(({ column, type }) => [column, type])) },
    rows: wholeRows(rows, settings),
    next,
  };
}

/** A page of a metric table, with a column per parameter; or a whole analysis table. */
export async function readTablePage(
  context: Context,
  sweep: SweepRow,
  table: string,
  query: TableQuery,
): Promise<TablePage> {
  const shapes = shapesOf(studyOf(context, sweep));
  const shape = shapes.get(table);
  if (query.prompts) {
    if (!shape || table !== 'calls')
      throw new InputError(`prompts are in the table "calls", not in "${table}"`);

    const few = { ...query, limit: Math.min(query.limit, PROMPTS_PER_PAGE) };
    return withPrompts(context, sweep, await metricPage(context, sweep, [table, shape], few));
  }
  if (shape) return metricPage(context, sweep, [table, shape], query);

  const logTables = Object.entries(studyOf(context, sweep).logTables ?? {});
  const logged = logTables.find(([name]) => name === table);
  if (logged)
    return withSettings(context, sweep, await logTablePage(context, sweep, logged, query));
  if (table === ADDED_MEASURES)
    return withSettings(context, sweep, addedPage(await context.definitionOf(sweep), query));

  const fitted = await fittedStudy(context, sweep);
  const views = new Map(Object.entries(fitted.views ?? {}));
  const view = views.get(table);
  const viewed = view && shapes.get(view.table);
  if (viewed) return metricPage(context, sweep, [view.table, viewed], query, view);

  const scores = await scoresOf(context.db, sweep);
  const scoreTables = scores.length > 0 ? ['scores'] : [];
  if (scoreTables.includes(table)) {
    const page = await scoreRows(context, sweep, scores, query);
    return withSettings(context, sweep, { columns: SCORE_COLUMNS, ...page });
  }

  const absent = (analysed: string[]): NotFoundError => {
    const derived = [...views.keys(), ...logTables.map(([name]) => name), ...scoreTables];
    const names = [...shapes.keys(), ...derived, ...analysed];
    return new NotFoundError(
      `sweep "${sweep.name}" has no table "${table}"; ${suggest(table, names)}`,
    );
  };
  const possible = possibleTables(fitted);
  if (possible && !possible.includes(table)) throw absent(possible);

  const { tables } = await query.analyse();
  const found = tables.find(({ name }) => name === table);
  if (!found) throw absent(tables.map(({ name }) => name));

  // What every cell has in common, so that the tables of several sweeps can be stacked.
  const { axes, cells } = await labelledCells(context, sweep);
  const fixed = paramsOf(studyOf(context, sweep), cells, axes)
    .filter((name) => !axes.includes(name) && !Object.hasOwn(found.columns, name))
    .map((name) => [name, cells[0]?.labels[name] ?? null] as const);

  return {
    columns: {
      ...found.columns,
      ...Object.fromEntries(fixed.map(([name, value]) => [name, typeOf([value])])),
    },
    rows: found.rows.map((row) => ({ ...row, ...Object.fromEntries(fixed) })),
    next: null,
  };
}
