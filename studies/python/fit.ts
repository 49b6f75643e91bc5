// Which models, measures and tables a sweep's code has shows only when it runs.
import { greatest, groups, min, sort } from 'd3-array';
import { z } from 'zod';
import { modelName } from '../../core/calls/model.js';
import type { DataRow } from '../../core/items/read-rows.js';
import type { Measure } from '../../core/study/analysis.js';
import type { Fitting, View } from '../../core/study/code.js';
import { SHARE } from '../../core/study/range.js';
import type { ModelUse } from '../../core/study/rules.js';
import type { CodeNote } from '../../core/sweep/code-note.js';
import { digest } from '../../core/values/hash.js';
import { isRecord } from '../../core/values/is-record.js';
import type { ColumnType, Row, Value } from '../../core/values/table.js';
import { storable } from '../../core/values/text.js';
import { ownParams, type Params } from './params.js';
import { TAKEN_NAMES } from './tables.js';

const useSchema = z.object({
  param: z.string(),
  model: z.string(),
  kind: z.literal('chat'),
  calls: z.number(),
  atOnce: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  conversation: z.object({ calls: z.number(), firstTokens: z.number() }).optional(),
});

const rehearsalSchema = z.object({
  measures: z.array(z.string()),
  /** Each with a digest of each of its parameters. */
  cells: z.array(z.object({ params: z.record(z.string(), z.string()), uses: z.array(useSchema) })),
});
export type Rehearsed = z.infer<typeof rehearsalSchema>;

export function digestsOf(params: Params): Record<string, string> {
  return Object.fromEntries(
    Object.entries(ownParams(params)).map(([name, value]) => [name, digest(value, 8)]),
  );
}

/** The name of the model that a parameter's value is, if it is one. */
export function modelNamed(value: unknown): string | undefined {
  return modelName.safeParse(isRecord(value) ? value.name : value).data;
}

/** Those of the rehearsed cell that is most like this one, with this one's models. */
function modelsOf(cells: Rehearsed['cells'], params: Params): ModelUse[] {
  const own = Object.entries(digestsOf(params));
  const nearest = greatest(
    cells,
    (cell) => own.filter(([name, it]) => cell.params[name] === it).length,
  );
  return (nearest?.uses ?? []).map((use) => ({
    ...use,
    model: modelNamed(params[use.param]) ?? use.model,
  }));
}

/** In the order in which episodes gave them, and whichever of those ended first. */
function ordered(names: Row[]): [string, Row[]][] {
  const byName = groups(names, ({ name }) => String(name));
  return sort(
    byName,
    ([, rows]) => min(rows, ({ position }) => Number(position)),
    ([name]) => name,
  );
}

function columnType(rows: Row[]): ColumnType {
  const types = new Set(rows.map(({ type }) => type).filter((type) => type !== 'none'));
  const only = (...allowed: string[]): boolean =>
    types.size > 0 && [...types].every((type) => allowed.includes(String(type)));

  if (only('integer')) return 'integer';
  if (only('integer', 'number')) return 'number';
  return only('boolean') ? 'boolean' : 'text';
}

function viewOf(log: string, names: Row[]): View {
  const columns = ordered(names).map(([name, rows]) => [name, columnType(rows)] as const);

  return {
    table: 'logs',
    where: { log },
    columns: Object.fromEntries(columns),
    row({ episode = null, round, row }) {
      const values = new Map<string, Value | undefined>(
        Object.entries({ round, ...JSON.parse(String(row)) }),
      );
      const cells = columns.map(([name, type]) => {
        const value = values.get(name) ?? null;
        return [name, type === 'text' && value !== null ? storable(String(value)) : value];
      });
      return { episode, ...Object.fromEntries(cells) };
    },
  };
}

export function fit(notes: CodeNote[], names: Row[]): Fitting<Params, DataRow | null> {
  const rehearsals = notes.flatMap(
    ({ rehearsal }) => rehearsalSchema.safeParse(rehearsal).data ?? [],
  );
  const cells = rehearsals.flatMap((rehearsal) => rehearsal.cells);

  const figures = (table: string, expected: string[] = []): Measure[] => {
    const found = new Map(ordered(names.filter(({ of }) => of === table)));
    return [...new Set([...found.keys(), ...expected])].map((name) => ({
      name,
      table,
      column: 'value',
      where: { measure: name },
      range: columnType(found.get(name) ?? []) === 'boolean' ? SHARE : undefined,
    }));
  };
  const measures = figures(
    'measures',
    rehearsals.flatMap((rehearsal) => rehearsal.measures),
  );
  const records = figures('records');

  const logs = groups(names, ({ of }) => String(of)).filter(([of]) => !TAKEN_NAMES.includes(of));
  return {
    models: (params) => modelsOf(cells, params),
    measures: () => measures,
    records: () => records,
    views: Object.fromEntries(
      sort(logs, ([log]) => log).map(([log, rows]) => [log, viewOf(log, rows)]),
    ),
  };
}
