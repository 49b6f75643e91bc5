import { count, sort } from 'd3-array';
import { readDefinition } from '../../adapters/postgres/sweep-stream.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { measuresIn } from '../../analysis/measures.js';
import { InputError } from '../../core/input/errors.js';
import {
  addedNameSchema,
  type AddedMeasure,
  type AddedValue,
} from '../../core/sweep/added-measure.js';
import type { SweepFact } from '../../core/sweep/facts.js';
import { chunked } from '../../core/values/chunked.js';
import { canonical } from '../../core/values/hash.js';
import { excerpt } from '../../core/values/text.js';
import type { MeasureSheet, MeasuresAdded } from '../../core/views/measures.js';
import type { Context } from '../context.js';
import { labelledCells } from '../results/cells.js';
import { episodePages } from '../results/episodes.js';
import { fittedStudy } from '../results/fitted-study.js';
import { scoresOf } from '../scores/stored.js';
import { changeSweep } from '../sweeps/control.js';
import { catchUp } from '../tables/catch-up.js';
import { readSheet } from './read-sheet.js';

/** An event must fit in a Kafka message. */
const VALUES_PER_EVENT = 2000;

type Values = AddedMeasure['values'];
type Outcome = MeasuresAdded['measures'][number]['outcome'];

/** A table that was exported and given a column still has its seeds and parameters. */
async function refuseNames(
  context: Context,
  sweep: SweepRow,
  { file, rows }: MeasureSheet,
): Promise<void> {
  const { cells } = await labelledCells(context, sweep);
  const own = measuresIn(await fittedStudy(context, sweep), cells);
  const taken = {
    'a measure': own.map(({ name }) => name),
    'a score': (await scoresOf(context.db, sweep)).map(({ name }) => name),
    'a column': ['item', 'seed', ...Object.keys(cells[0]?.labels ?? {})],
  };

  const problems = [...new Set(rows.flatMap(({ values }) => Object.keys(values)))].flatMap(
    (name) => {
      const [kind] = Object.entries(taken).find(([, names]) => names.includes(name)) ?? [];
      const flaw = kind
        ? `sweep "${sweep.name}" has ${kind} of that name; remove or rename this one`
        : addedNameSchema.safeParse(name).error?.issues[0]?.message;
      return flaw ? [{ file, message: `the column "${excerpt(name, 70)}": ${flaw}` }] : [];
    },
  );
  if (problems.length > 0) throw new InputError(problems.slice(0, 20));
}

const entriesOf = (values: Values): { episode: string; value: AddedValue }[] =>
  sort(values, ([episode]) => episode).map(([episode, value]) => ({ episode, value }));

function outcomeOf(values: Values, earlier: Values | undefined): Outcome | undefined {
  if (count(values.values()) === 0) return earlier && 'withdrawn';
  if (!earlier?.size) return 'added';
  return canonical(entriesOf(values)) === canonical(entriesOf(earlier)) ? 'unchanged' : 'replaced';
}

function factsOf(name: string, values: Values, outcome: Outcome): SweepFact[] {
  if (outcome === 'unchanged') return [];

  const parts = outcome === 'withdrawn' ? [[]] : [...chunked(entriesOf(values), VALUES_PER_EVENT)];
  return parts.map((some, part) => ({ type: 'measure.added', name, part, values: some }));
}

/** Stores all of a sheet's measures, or none. Each replaces any of its name whole, so two versions never mix. */
export async function addMeasures(
  context: Context,
  sweep: SweepRow,
  sheet: MeasureSheet,
): Promise<MeasuresAdded> {
  if (sweep.kind === 'score')
    throw new InputError(`"${sweep.name}" is a score; add measures to "${sweep.parent}"`);
  await refuseNames(context, sweep, sheet);

  const finished = new Map<string, boolean>();
  for await (const page of episodePages(context, sweep, { limit: 2000 }))
    for (const { episode, status } of page) finished.set(episode, status === 'completed');

  const given = readSheet(sheet, (episode) => {
    const isFinished = finished.get(episode);
    if (isFinished !== undefined) return isFinished;
    throw new InputError(
      `sweep "${sweep.name}" has no episode "${excerpt(episode, 70)}"; take the ids from its own tables`,
    );
  });

  const measures: MeasuresAdded['measures'] = [];
  await changeSweep(context, sweep, async (_, sql) => {
    const { added } = await readDefinition(sql, sweep.id);

    return [...given].flatMap(([name, values]) => {
      const outcome = outcomeOf(values, added.get(name)?.values);
      if (!outcome)
        throw new InputError({ file: sheet.file, message: `the column "${name}" has no value` });

      measures.push({ name, outcome, episodes: count(values.values()) });
      return factsOf(name, values, outcome);
    });
  });

  // Until its events are counted as applied, the sweep would show as running.
  await catchUp(context, sweep.creation);
  return { finished: [...finished.values()].filter(Boolean).length, measures };
}
