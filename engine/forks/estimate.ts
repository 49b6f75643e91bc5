import { sum } from 'd3-array';
import { tokensBy, type Tokens } from '../../core/calls/spend.js';
import type { Cell } from '../../core/cells/cell.js';
import { isModelReplied } from '../../core/events/episode-facts.js';
import type { Fact } from '../../core/events/fact.js';
import { paramsAt } from '../../core/fork/lineage.js';
import type { Item } from '../../core/items/item.js';
import type { Study } from '../../core/study/study.js';
import { needsOf, type ModelNeed } from '../sweeps/plan.js';

/** The part of a whole episode's calls, and of its input, that falls in a round and those after it. */
export interface Share {
  calls: number;
  input: number;
}

/** Judged by the parent, or by the rounds if it called no model. `more` are calls before that round. */
export function shareFrom(round: number, rounds: Fact[][], more = 0): Share {
  const asks = rounds.map((facts) => facts.filter(isModelReplied).filter((it) => it.attempt === 1));
  const shareOf = (sizes: number[], extra = 0): number | undefined =>
    sum(sizes) > 0 ? (sum(sizes.slice(round - 1)) + extra) / sum(sizes) : undefined;

  const counts = asks.map(({ length }) => length);
  const tokens = asks.map((own) => sum(own, (ask) => ask.input_tokens));
  const calls = shareOf(counts, more) ?? (rounds.length - round + 1) / rounds.length;
  return { calls, input: shareOf(tokens, (more * sum(tokens)) / sum(counts) || 0) ?? calls };
}

/** Adds up what one branch of each parent in each of its cells needs. */
export function needsTally(study: Study): {
  add(cell: Cell, item: Item | null, seed: number, share: Share): void;
  total(branches: number): ModelNeed[];
} {
  const wholes = new Map<string, ModelNeed[]>();
  const totals = new Map<string, ModelNeed>();

  return {
    add(cell, item, seed, share) {
      const treatments = cell.fork?.treatments ?? [];
      const key = JSON.stringify([cell.fork?.cell, treatments.at(-1)?.params, item?.id]);
      const cells = [{ id: cell.id, params: paramsAt(cell.params, treatments, Infinity) }];
      const needs =
        wholes.get(key) ?? needsOf(study, { cells, items: item ? [item] : [], seeds: [seed] });
      wholes.set(key, needs);

      const shareOf = (kind: keyof Tokens): number =>
        kind === 'output_tokens' ? share.calls : share.input;

      for (const need of needs) {
        const name = `${need.kind} ${need.model}`;
        const total = totals.get(name) ?? { ...need, calls: 0, ...tokensBy(() => 0) };
        totals.set(name, {
          ...total,
          calls: total.calls + share.calls * need.calls,
          ...tokensBy((kind) => total[kind] + shareOf(kind) * need[kind]),
          settings: [...new Set([...total.settings, ...need.settings])],
        });
      }
    },

    total: (branches) =>
      [...totals.values()].map((need) => ({
        ...need,
        calls: Math.round(branches * need.calls),
        ...tokensBy((kind) => Math.round(branches * need[kind])),
      })),
  };
}
