// The models that forks have put in single seats. They stand in no parameter, so a study knows none of them.
import { greatest } from 'd3-array';
import { modelSchema } from '../calls/agent-model.js';
import { modelsIn, type Model } from '../calls/model.js';
import type { Cell } from '../cells/cell.js';
import type { Item } from '../items/item.js';
import type { ModelUse } from '../study/rules.js';
import type { Study } from '../study/study.js';
import type { Treatment } from './treatment.js';

/** A cell, or an episode. */
interface Treated {
  fork?: { treatments: Treatment[] } | undefined;
}

/** The model that a fork has given an agent by this round, if one has. The newest fork wins. */
export function seatModel(
  { fork }: Treated,
  round: number,
  agent: { seat: number | null | undefined; name?: unknown },
): Model | undefined {
  const { seat } =
    fork?.treatments.findLast(
      (it) => it.seat && it.round <= round && [agent.seat, agent.name].includes(it.seat.agent),
    ) ?? {};
  return seat && modelSchema.parse(seat.model);
}

export function seatModels({ fork }: Treated): Model[] {
  return (fork?.treatments ?? []).flatMap(({ seat }) =>
    seat ? modelSchema.parse(seat.model) : [],
  );
}

/** The chat models of a cell's parameters, and of its seats. */
export function modelsOfCell(cell: Cell): ReturnType<typeof modelsIn> {
  const seated = seatModels(cell).map((model) => ({ model, path: ['model'] }));
  return [...modelsIn(cell.params), ...seated];
}

/** How a cell's episode uses models at most. A seat's is taken to be asked as often as one agent is. */
export function usesOfCell(
  study: Study,
  cell: Cell,
  item: Item | null,
  seeds?: number[],
): ModelUse[] {
  const own = study.models(cell.params, item, seeds);
  const busiest = greatest(own, ({ calls }) => calls);
  const { calls = 1, atOnce = 1, inputTokens = 0, outputTokens = 0 } = busiest ?? {};

  const seated = seatModels(cell).map(({ name }): ModelUse => {
    const share = Math.max(1, Math.ceil(calls / Math.max(1, atOnce)));
    return {
      param: 'model',
      model: name,
      kind: 'chat',
      calls: share,
      atOnce: 1,
      inputTokens,
      outputTokens,
    };
  });
  return [...own, ...seated];
}
