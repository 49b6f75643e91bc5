// A report's measures without its analysis, which reads every call and so is too slow for a list.
import { groups } from 'd3-array';
import { episodeMeans, rowVersions } from '../../adapters/postgres/episode-lists.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { measuresIn, measuresOf } from '../../analysis/measures.js';
import { NotFoundError, suggest } from '../../core/input/errors.js';
import { scoreStudy, VERDICTS } from '../../core/score/study.js';
import type { Study } from '../../core/study/study.js';
import { asNumber, type AddedMeasure } from '../../core/sweep/added-measure.js';
import { canonical } from '../../core/values/hash.js';
import type { EpisodeList } from '../../core/views/episode-list.js';
import type { Context } from '../context.js';
import { joinAdded } from '../measures/results.js';
import { judgedAs, scoresOf, type StoredScore } from '../scores/stored.js';
import { ensureTables } from '../tables/rebuild.js';
import { fittedStudy } from './fitted-study.js';
import { ruledOut } from './ruled-out.js';

/** By episode. One that is unfinished, or whose cell lacks the measure, is absent. */
export type Values = Map<string, number | null>;

export type ReadableMeasure = EpisodeList['measures'][number] & {
  /** The cells that have it. */
  cells: Set<string>;
  /** Of these episodes, or of all. */
  read(episodes?: string[]): Promise<Values>;
};

async function ownMeasures(
  context: Context,
  sweep: SweepRow,
  study: Study,
): Promise<ReadableMeasure[]> {
  const cells = [...(await context.definitionOf(sweep)).cells.values()];
  const all = cells.flatMap(({ id, params }) =>
    measuresOf(study, params).map((measure) => ({ id, measure })),
  );

  return measuresIn(study, cells).map(({ name, label }) => {
    const own = all.filter(({ measure }) => measure.name === name);
    // Cells may find a measure of one name in different rows.
    const alike = groups(own, ({ measure: it }) => canonical([it.table, it.column, it.where]));

    async function read(episodes?: string[]): Promise<Values> {
      const values: Values = new Map();
      for (const [, [first, ...others]] of alike) {
        if (!first) continue;

        const cells = [first, ...others].map(({ id }) => id);
        const choice = { cells, episodes, only: 'tabled' } as const;
        for (const row of await episodeMeans(context.db, sweep.id, study, first.measure, choice))
          values.set(row.episode, row.value);
      }
      for (const episode of await ruledOut(context, sweep, study, name, { episodes }))
        values.set(episode, null);
      return values;
    }
    return { name, label, kind: 'measure', cells: new Set(own.map(({ id }) => id)), read };
  });
}

async function scoreValues(
  context: Context,
  { sweep }: StoredScore,
  scored?: string[],
): Promise<Values> {
  const episodes = scored && (await judgedAs(context, sweep, scored));
  const choice = { episodes, only: 'tabled' } as const;
  const rows = await episodeMeans(context.db, sweep.id, scoreStudy, VERDICTS, choice);
  return new Map(rows.map(({ item, value }) => [item ?? '', value]));
}

async function addedValues(
  { db }: Context,
  sweep: SweepRow,
  { values }: AddedMeasure,
  episodes?: string[],
): Promise<Values> {
  const finished = await rowVersions(db, sweep.id, { episodes, only: 'tabled' });
  return new Map(finished.map(({ episode }) => [episode, asNumber(values.get(episode))]));
}

/** A sweep's own measures, its scores and those that were added, in the order of its report. */
export async function readableMeasures(
  context: Context,
  sweep: SweepRow,
): Promise<ReadableMeasure[]> {
  const study = await fittedStudy(context, sweep);
  await ensureTables(context, study);
  const definition = await context.definitionOf(sweep);
  const scores = await scoresOf(context.db, sweep);
  const { added } = joinAdded(study, [{ name: sweep.name, definition, finished: [], scores }]);
  const cells = new Set(definition.cells.keys());

  return [
    ...(await ownMeasures(context, sweep, study)),
    ...scores.map((score): ReadableMeasure => ({
      name: score.name,
      label: `${score.name} (model-labelled)`,
      kind: 'score',
      cells,
      read: (episodes) => scoreValues(context, score, episodes),
    })),
    ...added.map((measure): ReadableMeasure => ({
      name: measure.name,
      label: measure.name,
      kind: 'added',
      cells,
      read: (episodes) => addedValues(context, sweep, measure, episodes),
    })),
  ];
}

export function measureNamed(measures: ReadableMeasure[], name: string): ReadableMeasure {
  const measure = measures.find((other) => other.name === name);
  if (measure) return measure;

  const names = measures.map((other) => other.name);
  throw new NotFoundError(`there is no measure "${name}"; ${suggest(name, names)}`);
}
