import { groups, mean, sum } from 'd3-array';
import { isFirstAsked } from '../../core/calls/kinds.js';
import type { Model } from '../../core/calls/model.js';
import { tokensBy, type Tokens } from '../../core/calls/spend.js';
import type { Cell } from '../../core/cells/cell.js';
import type { Episode } from '../../core/episode/episode.js';
import { speakerOf } from '../../core/episode/round-context.js';
import { isModelReplied, type ModelReplied } from '../../core/events/episode-facts.js';
import type { Fact } from '../../core/events/fact.js';
import { paramsAt } from '../../core/fork/lineage.js';
import { seatModel } from '../../core/fork/seats.js';
import type { Treatment } from '../../core/fork/treatment.js';
import type { Study } from '../../core/study/study.js';
import { canonical } from '../../core/values/hash.js';
import { needsOf, type ModelNeed } from '../sweeps/plan.js';
import { modelSettings } from '../sweeps/unsendable.js';

/** A part of a whole episode's calls, and of its input. */
interface Share {
  calls: number;
  input: number;
}

/** The parent, by which a branch's calls are judged. */
interface Example {
  episode: Episode;
  rounds: Fact[][];
  preceding: string[] | undefined;
}

/** The parent's asks that a branch puts again, and their share. If it called no model, that is the rounds'. */
function askedAgain(
  { round, resampled }: Treatment,
  { rounds, preceding }: Example,
): { asks: ModelReplied[]; share: Share } {
  const earlier = new Set(preceding);
  const all = rounds
    .flat()
    .filter(isModelReplied)
    .filter(({ attempt }) => attempt === 1);
  const asks = all.filter(
    (it) =>
      it.round > round || (it.round === round && !earlier.has(speakerOf(it.purpose, it.agent))),
  );

  const calls =
    all.length > 0 ? asks.length / all.length : (rounds.length - resampled + 1) / rounds.length;
  const [input = 0, whole = 0] = [asks, all].map((some) => sum(some, (it) => it.input_tokens));
  return { asks, share: { calls, input: whole > 0 ? input / whole : calls } };
}

function scaled(need: ModelNeed, { calls, input }: Share): ModelNeed {
  const shareOf = (kind: keyof Tokens): number => (kind === 'output_tokens' ? calls : input);
  return { ...need, calls: calls * need.calls, ...tokensBy((kind) => shareOf(kind) * need[kind]) };
}

/** Moves the part of the work that falls to seats which forks have given to other models. */
function reseated(
  needs: ModelNeed[],
  asks: { from: string; to: Model | undefined }[],
): ModelNeed[] {
  const taken = asks.flatMap(({ to }) => to ?? []);
  if (taken.length === 0) return needs;

  // A parent's ask need not name a model of the parameters, so what they are left is made to add up.
  const leftTo = ({ model }: ModelNeed): number =>
    mean(
      asks.filter(({ from }) => from === model),
      ({ to }) => Number(!to),
    ) ?? 1;
  const calls = sum(needs, (need) => need.calls);
  const left = sum(needs, (need) => need.calls * leftTo(need));
  const scale = left > 0 ? (calls * (1 - taken.length / asks.length)) / left : 0;

  const kept = needs.map((need) => {
    const part = scale * leftTo(need);
    return scaled(need, { calls: part, input: part });
  });
  const seated = groups(taken, ({ name }) => name).map(([model, own]): ModelNeed => {
    const part = own.length / asks.length;
    return {
      model,
      kind: 'chat',
      path: ['--set', 'model'],
      settings: modelSettings([{ id: '', params: { model: own.at(-1) } }]),
      calls: Math.max(own.length, part * calls),
      ...tokensBy((kind) => part * sum(needs, (need) => need[kind])),
    };
  });
  return [...kept, ...seated];
}

/** Adds up what one branch of each parent in each of its cells needs. */
export function needsTally(study: Study): {
  add(cell: Cell, treatment: Treatment, parent: Example): void;
  total(branches: number): ModelNeed[];
} {
  const wholes = new Map<string, ModelNeed[]>();
  const totals = new Map<string, ModelNeed>();

  function wholeOf(cell: Cell, { params }: Treatment, { item, seed }: Episode): ModelNeed[] {
    const key = JSON.stringify([cell.fork?.cell, params, item?.id]);
    const last = paramsAt(cell.params, cell.fork?.treatments ?? [], Infinity);
    const design = {
      cells: [{ id: cell.id, params: last }],
      items: item ? [item] : [],
      seeds: [seed],
    };

    const needs = wholes.get(key) ?? needsOf(study, design);
    wholes.set(key, needs);
    return needs;
  }

  return {
    add(cell, treatment, parent) {
      const { asks, share } = askedAgain(treatment, parent);
      const agents = study.agentsIn?.(parent.rounds.flat()) ?? [];
      const moves = asks.filter(isFirstAsked).map(({ model, round, agent: seat }) => ({
        from: model,
        to: seatModel(cell, round, { seat, name: agents[seat ?? -1]?.name }),
      }));
      const needs = wholeOf(cell, treatment, parent.episode).map((need) => scaled(need, share));

      for (const need of reseated(needs, moves)) {
        const name = `${need.kind} ${need.model}`;
        const total = totals.get(name) ?? { ...need, calls: 0, ...tokensBy(() => 0) };
        const settings = [...total.settings, ...need.settings];
        totals.set(name, {
          ...total,
          calls: total.calls + need.calls,
          ...tokensBy((kind) => total[kind] + need[kind]),
          settings: [...new Map(settings.map((it) => [canonical(it.model), it])).values()],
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
