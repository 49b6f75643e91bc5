import { cross, groups, sum } from 'd3-array';
import { mostLinks } from '../../../core/networks/link.js';
import type { Row } from '../../../core/values/table.js';
import { addRow, emptyMoments, type Moments } from '../../../stats/moments.js';
import type { Params } from '../params.js';
import type { Rulebook } from '../rulebook.js';

/** What may predict an agent's change of action. The peers' terms are their last mean action. */
const PREDICTORS = ['intercept', 'observed', 'unobserved', 'own', 'summary', 'all', 'gap'] as const;
export type Predictor = (typeof PREDICTORS)[number];

/** The agents that a row of `actions` observed. */
export function peersOf({ observed }: Row): number[] {
  return String(observed).match(/\d+/g)?.map(Number) ?? [];
}

/** A manager picks peers by their actions, which would pass for a pull of theirs. */
export function hasBothKindsOfPeer({ agents, links, manager }: Params): boolean {
  return !manager && links > 0 && links < mostLinks(agents);
}

/** An action as numbers: its amount; one indicator for two choices; one per choice for more. */
function measuresOf({ ordered, actions }: Rulebook): ((row: Row) => number)[] {
  if (ordered) return [({ amount }) => Number(amount)];

  const indicated = actions.length === 2 ? actions.slice(0, 1) : actions;
  return indicated.map(String).map((choice) => (row) => Number(row.action === choice));
}

/** One episode's rows of the coupling regression, summed up for each model that played. */
export function couplingMoments(
  actions: Row[],
  settled: Row[],
  params: Params,
  rulebook: Rulebook,
): Map<string, Moments> {
  const byModel = new Map<string, Moments>();
  if (!hasBothKindsOfPeer(params)) return byModel;

  const measures = measuresOf(rulebook);
  const rounds = groups(actions, ({ round }) => round).map(([, rows]) => rows);

  for (const [last, rows] of rounds.slice(1).entries()) {
    const summary = Number(settled[last]?.summary_value);
    const lagged = measures.map((measure) => {
      const values = (rounds[last] ?? []).map(measure);
      return { measure, values, total: sum(values) };
    });

    for (const [agent, row] of rows.entries()) {
      const observed = peersOf(row);
      const unobserved = params.agents - 1 - observed.length;
      if (!row.valid || observed.length === 0 || unobserved === 0) continue;

      const model = String(row.agent_model);
      const moments = byModel.get(model) ?? emptyMoments(PREDICTORS.length);
      byModel.set(model, moments);

      for (const { measure, values, total } of lagged) {
        const own = values[agent] ?? NaN;
        const seen = sum(observed, (peer) => values[peer]);
        // Stacked indicators cancel a plain summary term; it can only bear on staying or leaving.
        const control = measures.length > 1 ? summary * (own - 1 / measures.length) : summary;
        const [near, far] = [seen / observed.length, (total - seen - own) / unobserved];
        const all = (total - own) / (params.agents - 1);
        addRow(moments, [1, near, far, own, control, all, near - far], measure(row) - own);
      }
    }
  }
  return byModel;
}

/** The same rows with some of the predictors, in the order given. */
export function restrictedTo(names: readonly Predictor[], { rows, products }: Moments): Moments {
  const kept = [...names.map((name) => PREDICTORS.indexOf(name)), PREDICTORS.length];
  const at = (a: number, b: number): number => products[a * (PREDICTORS.length + 1) + b] ?? 0;
  return { predictors: names.length, rows, products: Float64Array.from(cross(kept, kept, at)) };
}
