import { cross } from 'd3-array';
import { tallyOf } from '../../analysis/health.js';
import type { AnyData } from '../../analysis/units/read-units.js';
import type { Request } from '../../core/calls/call.js';
import { labelCells } from '../../core/cells/cell-labels.js';
import { cellOf } from '../../core/cells/cell.js';
import { episodeOf, type Episode } from '../../core/episode/episode.js';
import type { Item } from '../../core/items/item.js';
import type { Study } from '../../core/study/study.js';
import type { Row } from '../../core/values/table.js';

export type Tables = Record<string, Row[]>;

/** Gives the same draw for the same key, for what episodes share. */
export function sharedDraws<T>(): (key: unknown[], draw: () => T) => T {
  const drawn = new Map<string, T>();
  return (key, draw) => {
    const value = drawn.get(key.join()) ?? draw();
    drawn.set(key.join(), value);
    return value;
  };
}

interface MadeUp {
  /** Unparsed parameters, one entry per cell. */
  cells: unknown[];
  items?: Item[] | undefined;
  seeds: number[];
  /**
   * An episode's metric tables, `calls` among them if wanted. Null for one that failed. A call's row
   * may have the `prompt` and the `temperature` that it was sent with.
   */
  rows(episode: Episode): Tables | null;
}

/** A sweep as an analysis reads it, from rows that were never played: far quicker than `rehearse`. */
export function madeUp(study: Study, { items, seeds, rows, ...design }: MadeUp): AnyData {
  const { axes, cells } = labelCells(design.cells.map((it) => cellOf(study.params.parse(it))));
  const failed = new Map<string, number>();
  const requests = new Map<string, Request>();

  const episodes = cross(cells, cross(items ?? [null], seeds)).flatMap(([cell, [item, seed]]) => {
    const episode = episodeOf(cell, item, seed);
    const tables = rows(episode);
    if (!tables) {
      failed.set(cell.id, (failed.get(cell.id) ?? 0) + 1);
      return [];
    }

    const { calls = [] } = tables;
    for (const { call, model, prompt, temperature } of calls.filter((it) => 'prompt' in it)) {
      const messages = [{ role: 'user' as const, content: String(prompt) }];
      const sampling = { temperature: Number(temperature), max_tokens: 1, schema: null };
      requests.set(String(call), { kind: 'chat', model: String(model), ...sampling, messages });
    }
    const { questions, invalid } = tallyOf(calls);
    return { id: episode.id, cell, item, seed, calls: calls.length, questions, invalid, tables };
  });

  return {
    axes,
    cells,
    failed,
    requests: async () => requests,
    async *episodes(...names) {
      for (const { tables, ...episode } of episodes) {
        const asked = names.map((name) => [name, tables[name] ?? []]);
        yield { ...episode, rows: Object.fromEntries(asked) };
      }
    },
  };
}

/** The sweep as it was with only its first seeds. */
export function upTo(data: AnyData, seeds: number): AnyData {
  return {
    ...data,
    async *episodes(...tables) {
      for await (const episode of data.episodes(...tables))
        if (episode.seed <= seeds) yield episode;
    },
  };
}
