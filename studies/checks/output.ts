import { z } from 'zod';
import { combine } from '../../analysis/combine.js';
import { readUnits } from '../../analysis/units/read-units.js';
import { rehearsedData } from '../../core/episode/rehearse.js';
import { sceneSchema } from '../../core/episode/scene.js';
import { scenesOf } from '../../core/episode/scenes-of.js';
import { tablesOf } from '../../core/events/projection.js';
import type { Study } from '../../core/study/study.js';
import type { ColumnType, Value } from '../../core/values/table.js';
import { analysisSchema, type Analysis } from '../../core/views/analysis.js';
import { stored, type Trial } from './trial.js';

function* issuesOf(schema: z.ZodType, value: unknown): Iterable<string> {
  const issues = schema.safeParse(value).error?.issues ?? [];
  for (const { path, message } of issues) yield `${path.join('.')}: ${message}`;
}

export function* showProblems({ study, played }: Trial): Iterable<string> {
  for (const { episode, facts } of played) {
    // An episode is also shown before its first round has ended.
    for (const soFar of [stored(facts), []])
      yield* issuesOf(z.array(sceneSchema), scenesOf(study, soFar, episode));
  }
}

function fits(value: Value | undefined, type: ColumnType): boolean {
  if (value === null) return true;
  if (type === 'integer') return Number.isInteger(value);
  return typeof value === (type === 'text' ? 'string' : type);
}

function* problemsIn(analysis: Analysis, study: Study): Iterable<string> {
  yield* issuesOf(analysisSchema, analysis);

  const { findings, warnings, tables, figures } = analysis;
  const taken = ['episodes', ...Object.keys(tablesOf(study))];
  for (const names of [tables, figures].map((results) => results.map(({ name }) => name))) {
    const twin = names.find((name, index) => taken.includes(name) || names.indexOf(name) < index);
    if (twin) yield `the name "${twin}" is already taken`;
  }

  for (const { name, columns, rows } of tables) {
    for (const [column, type] of Object.entries(columns)) {
      const odd = rows.find((row) => !fits(row[column], type));
      if (odd) yield `${name}.${column} must be ${type} or null, but is ${odd[column]}`;
    }
  }

  const beside = [...tables, ...figures].flatMap((result) => [result.caption, ...result.warnings]);
  for (const sentence of [...findings, ...warnings, ...beside]) {
    if (/\b(NaN|Infinity)\b/.test(sentence)) yield `a missing number is printed in "${sentence}"`;
  }
}

/** A report may be asked for at any time, so thin data must not break it. */
export async function* analysisProblems({ study, played }: Trial): AsyncIterable<string> {
  const all = rehearsedData(study, played);
  const upTo = (count: number): typeof all => ({
    ...all,
    async *episodes(...tables) {
      let left = count;
      for await (const episode of all.episodes(...tables)) {
        if (left-- === 0) return;
        yield episode;
      }
    },
  });

  for (const count of new Set([played.length, 1, 0])) {
    const data = upTo(count);
    const { unitOf } = await readUnits(study, data);
    const draft = combine([(await study.analyse?.(data, study.options?.parse({}), unitOf)) ?? {}]);

    // Each way that the claims may be judged.
    for (const wanted of ['effect', 'unclear', 'withheld'] as const) {
      const analysis = draft.write((claim) => {
        if (!draft.claims.includes(claim)) throw new Error(`${claim.name} is not among its claims`);
        const verdict = claim.p === null ? 'withheld' : wanted;
        const reason = verdict === 'withheld' ? 'this is a check' : null;
        return {
          claim,
          adjusted: claim.p,
          verdict,
          reason,
          holds: verdict === 'effect',
          lead: false,
        };
      });
      for (const problem of problemsIn(analysis, study)) {
        yield `${problem} (with ${count} of ${played.length} episodes finished)`;
      }
    }
  }
}
