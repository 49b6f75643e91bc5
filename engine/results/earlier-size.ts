import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { InputError } from '../../core/input/errors.js';
import type { Definition } from '../../core/sweep/definition.js';
import type { EarlierSize } from '../../core/sweep/earlier-size.js';
import { counted } from '../../core/values/text.js';
import type { History } from '../../core/views/report.js';
import type { Context } from '../context.js';
import { episodePages } from './episodes.js';
import { historyOf } from './history.js';
import { finishedEpisodes, type Finished } from './sweep-data.js';

/** A sweep, or the part of it that it once was. To this `context`, that part is all there is. */
export interface Sized {
  context: Context;
  sweep: SweepRow;
  history: History;
  finished: Finished[];
  warnings: string[];
  /** Why it is a part that nobody planned to report, if it is one. */
  partial?: string | undefined;
}

function firstOf<T>(all: Map<string, T>, dropped: number): Map<string, T> {
  return new Map([...all].slice(0, all.size - dropped));
}

/** Cells, items and seeds are only ever added, so an earlier sweep is the first of each. */
function narrowed(
  name: string,
  whole: Definition,
  { additions }: History,
  size: EarlierSize,
): Definition {
  const refuse = (key: string, message: string): InputError =>
    new InputError({ path: [`--${key}`], message: `sweep "${name}" ${message}` });
  const { extensions = additions.length } = size;

  if (whole.fork) throw new InputError(`"${name}" is a fork, and has had no earlier size`);
  if (extensions > additions.length) {
    const cure = `give ${additions.length > 0 ? `0 to ${additions.length}` : '--seeds, or nothing'}`;
    throw refuse('extensions', `has had ${counted(additions.length, 'extension')}; ${cure}`);
  }

  const later = additions.slice(extensions);
  const laterSeeds = new Set(later.flatMap(({ seeds }) => seeds));
  const had = whole.seeds.filter((seed) => !laterSeeds.has(seed));
  const { seeds = had.length } = size;
  if (seeds > had.length)
    throw refuse('seeds', `has ${counted(had.length, 'seed')}; give at most that`);

  const added = (key: 'cells' | 'items'): number => later.reduce((all, it) => all + it[key], 0);
  const { stop } = whole;
  return {
    ...whole,
    cells: firstOf(whole.cells, added('cells')),
    items: firstOf(whole.items, added('items')),
    seeds: had.slice(0, seeds),
    stop: stop && { ...stop, looks: stop.looks.filter((look) => look.seeds <= seeds) },
  };
}

export async function atSize(context: Context, sweep: SweepRow, size: EarlierSize): Promise<Sized> {
  const history = await historyOf(context, sweep);
  const finished = await finishedEpisodes(context, sweep);
  const unchanged = { context, sweep, history, finished, warnings: [] };
  if (size.seeds === undefined && size.extensions === undefined) return unchanged;

  const part = narrowed(sweep.name, await context.definitionOf(sweep), history, size);
  const seeds = new Set(part.seeds);
  const isWithin = ({ cell, item, seed }: Pick<Finished, 'cell' | 'item' | 'seed'>): boolean =>
    part.cells.has(cell) && seeds.has(seed) && (item === null || part.items.has(item));

  const counts = { total: 0, pending: 0, completed: 0, failed: 0, abandoned: 0 };
  for await (const page of episodePages(context, sweep, { limit: 2000 })) {
    for (const { status } of page.filter(isWithin)) {
      counts.total++;
      counts[status]++;
    }
  }
  if (counts.total === sweep.total) return unchanged;

  const additions = history.additions
    .slice(0, size.extensions)
    .map((it) => ({ ...it, seeds: it.seeds.filter((seed) => seeds.has(seed)) }))
    .filter((it) => it.seeds.length + it.cells + it.items > 0);
  return {
    context: {
      ...context,
      definitionOf: async (row) => (row.id === sweep.id ? part : context.definitionOf(row)),
    },
    sweep: { ...sweep, ...counts },
    history: { ...history, additions, stop: part.stop },
    finished: finished.filter(isWithin),
    partial: size.seeds === undefined ? undefined : 'this size was chosen after the run',
    warnings: [
      `This report is of an earlier size: ${counts.total.toLocaleString('en-US')} of the sweep’s ${counted(sweep.total, 'episode')}. ` +
        'The methods’ dates, item file, tokens and cost are the whole sweep’s.',
    ],
  };
}
