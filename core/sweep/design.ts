import { cross, range } from 'd3-array';
import type { Cell, PlacedCell } from '../cells/cell.js';
import { episodeOf } from '../episode/episode.js';
import { MAX_EVENT_BYTES } from '../events/event.js';
import { InputError } from '../input/errors.js';
import type { Naming } from '../items/column-names.js';
import { noteOf, type FileNote } from '../items/data-file.js';
import type { Item } from '../items/item.js';
import type { Study } from '../study/study.js';
import { chunked } from '../values/chunked.js';
import { counted } from '../values/text.js';
import type { CodeNote } from './code-note.js';
import { EDITION } from './defaults.js';
import { readingUnder } from './edition-reading.js';
import { withFittingFiles } from './file-readings.js';
import { MAX_EPISODES, type Limits, type Submission, type SweepFile } from './file.js';
import { cellsOf } from './grid.js';
import { parseFile } from './parse-file.js';
import type { Primary } from './primary.js';
import type { Ratings } from './ratings.js';

/** Every process holds all of a sweep's cells. Each may take its share of the whole, or else the least. */
const CELL_BYTES = { inAll: 32_000_000, least: 500_000 };

const MOST_NOTED_FILES = 1000;

const ITEM_BLOCK = 200;

/** The episodes of a sweep: cells × items × seeds. */
export interface Design {
  cells: Cell[];
  /** Empty in a study that takes none. */
  items: Item[];
  seeds: number[];
}

export interface ResolvedSweep extends Design {
  name: string;
  study: Study;
  /** The sweep that it scores. */
  scored?: string;
  /** That of the defaults in its cells. */
  edition: number;
  cells: PlacedCell[];
  reuse: string[];
  limits: Limits;
  /** As it is written, until the analysis has checked it and given it the tables' names. */
  primary?: Primary | undefined;
  ratings?: Ratings | undefined;
  /** From `stop`. The seeds are then all that it may play. */
  looks?: number[] | undefined;
  files?: FileNote[] | undefined;
  note?: CodeNote | undefined;
}

export function episodeCount({ cells, items, seeds }: Design): number {
  return cells.length * Math.max(1, items.length) * seeds.length;
}

/**
 * Seed by seed, and within one in blocks of items, so that a half-done sweep has whole pairs. Within
 * a block cell by cell: an episode then finds the calls that it shares with its pair already stored,
 * where side by side on two workers both would pay for them.
 */
export function* episodesOf(
  design: Design,
): Generator<{ episode: string; cell: string; item: string | null; seed: number }> {
  for (const seed of design.seeds) {
    for (const block of chunked(design.items.length > 0 ? design.items : [null], ITEM_BLOCK)) {
      for (const [cell, item] of cross(design.cells, block)) {
        yield {
          episode: episodeOf(cell, item, seed).id,
          cell: cell.id,
          item: item?.id ?? null,
          seed,
        };
      }
    }
  }
}

function itemsOf(
  study: Study,
  { data }: Submission,
  columns: Record<string, unknown>,
  naming: Naming | undefined,
): Item[] {
  const refuse = (message: string): InputError => new InputError({ path: ['items'], message });

  if (!study.items) {
    if (data) throw refuse(`${study.name} takes no items; remove this line`);
    return [];
  }
  if (!data && study.optionalItems) return [];
  if (!data) throw refuse(`${study.name} needs items; name a data file or folder`);

  const items = study.items(data, columns, naming);
  if (items.length === 0) throw refuse('the data holds no items');
  if (new Set(items.map(({ id }) => id)).size < items.length) throw refuse('two items share an id');
  return items;
}

/** Each of these travels as one event. */
export function refuseUnstorable(
  path: string,
  values: { id: string }[],
  cure = 'shorten it',
  most = MAX_EVENT_BYTES,
): void {
  for (const value of values) {
    const json = JSON.stringify(value);
    if (Buffer.byteLength(json) > most) {
      const message = `${value.id} takes more than ${counted(most, 'byte')}; ${cure}`;
      throw new InputError({ path: [path], message });
    }
    if (/(?<!\\)(\\\\)*\\u(0000|d[89a-f])/.test(json)) {
      const message = `${value.id} holds a NUL or half a character; remove it`;
      throw new InputError({ path: [path], message });
    }
  }
}

export function refuseUnstorableCells(path: string, cells: { id: string }[]): void {
  const share = Math.max(CELL_BYTES.least, Math.floor(CELL_BYTES.inAll / cells.length));
  if (share >= MAX_EVENT_BYTES) return refuseUnstorable(path, cells);

  const cure = `that is a cell's share in a sweep of ${counted(cells.length, 'cell')}, so shorten its longest parameter, or split the sweep`;
  refuseUnstorable(path, cells, cure, share);
}

function looksOf({ stop, primary }: SweepFile, { sweep }: Submission): number[] | undefined {
  if (!stop) return undefined;

  if (sweep.seeds !== undefined) {
    const message =
      'cannot go with stop, whose looks say how many seeds are played; remove one of the two';
    throw new InputError({ path: ['seeds'], message });
  }
  if (!primary) {
    const message = 'needs a test to look at; add "primary: { measure: …, axis: … }"';
    throw new InputError({ path: ['stop'], message });
  }
  const fall = stop.at.findIndex((seeds, look) => seeds <= (stop.at[look - 1] ?? 0));
  if (fall > 0) {
    const message = `looks must rise, and ${stop.at[fall]} follows ${stop.at[fall - 1]}; give the seeds played in all by each, such as [10, 20, 40]`;
    throw new InputError({ path: ['stop', 'at', fall], message });
  }
  return stop.at;
}

/** Checks a submitted sweep file and works out its episodes. Throws an InputError. */
export function resolveSweep(
  studies: Study[],
  submitted: Submission,
  edition = EDITION,
): ResolvedSweep {
  const { study, file } = parseFile(studies, submitted.sweep);
  const { submission, naming } = readingUnder(edition, submitted, file);

  const looks = looksOf(file, submission);
  const { first_seed: first = 1 } = file;
  if (Array.isArray(file.seeds) && file.first_seed !== undefined) {
    const message = 'cannot go with a list of seeds; give a count, or remove this line';
    throw new InputError({ path: ['first_seed'], message });
  }
  const seeds = Array.isArray(file.seeds)
    ? file.seeds
    : range(first, first + (looks?.at(-1) ?? file.seeds));
  if (new Set(seeds).size < seeds.length) {
    throw new InputError({ path: ['seeds'], message: 'lists a seed twice; give each once' });
  }

  const design = {
    cells: withFittingFiles(submission, (sweep) =>
      cellsOf(study, parseFile(studies, sweep).file, edition),
    ),
    items: itemsOf(study, submission, file.columns ?? {}, naming),
    seeds,
  };
  if (episodeCount(design) > MAX_EPISODES) {
    const size = counted(episodeCount(design), 'episode');
    const limit = counted(MAX_EPISODES, 'episode');
    const message = `makes ${size}, and a sweep may have ${limit}; use fewer seeds, or split it`;
    throw new InputError({ path: [looks ? 'stop' : 'seeds'], message });
  }
  refuseUnstorableCells('params', design.cells);
  refuseUnstorable('items', design.items);

  return {
    ...design,
    name: file.name,
    study,
    edition,
    reuse: file.reuse,
    limits: file.limits ?? {},
    primary: file.primary ?? undefined,
    ratings: file.ratings ?? undefined,
    looks,
    files: submission.data?.slice(0, MOST_NOTED_FILES).map(noteOf),
  };
}
