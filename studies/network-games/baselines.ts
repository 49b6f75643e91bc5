import { least, mean } from 'd3-array';
import type { Random } from '../../core/values/random.js';
import type { Action } from './game.js';
import type { BASELINE_NAMES } from './params.js';
import type { Rulebook } from './rulebook.js';
import type { View } from './view.js';

interface Strengths {
  kappa: number;
  eta: number;
  noise: number;
}

interface Turn extends Strengths {
  rulebook: Rulebook;
  /** Undefined in the first round. */
  view: View | undefined;
  random: Random;
}

function bestReply({ action, payoff, summary }: View, { rulebook, random }: Turn): Action {
  if (!summary) return action;
  const last = { action, payoff, summary: summary.value };
  return rulebook.game.bestReply(last, rulebook.setup, random);
}

/** The paper's linear model: a′ = a + κ (mean observed − a) + η (best reply − a) + noise. */
function nextAmount(view: View, { min, max }: { min: number; max: number }, turn: Turn): number {
  const { kappa, eta, noise, random } = turn;
  const own = Number(view.action);
  const jitter = random.normal(0, noise * (max - min));
  // Rounding up with the probability of the fraction keeps the expected action as it is.
  const rounding = random.uniform();

  const peers = mean(view.observed, ({ action }) => Number(action)) ?? own;
  const aim = own + kappa * (peers - own) + eta * (Number(bestReply(view, turn)) - own);
  return Math.min(max, Math.max(min, Math.floor(aim + jitter + rounding)));
}

/** The same model for choice probabilities: what κ, η and noise leave stays on the last action. */
function nextChoice(view: View, turn: Turn): Action {
  const { kappa, eta, noise, random, rulebook } = turn;
  const draw = random.uniform();

  if (draw < kappa) return (view.observed.length > 0 ? random.pick(view.observed) : view).action;
  if (draw < kappa + eta) return bestReply(view, turn);
  return draw < kappa + eta + noise ? random.pick(rulebook.actions) : view.action;
}

function anyAction({ rulebook, random }: Turn): Action {
  return random.pick(rulebook.actions);
}

function imitate(turn: Turn): Action {
  const { view, rulebook } = turn;
  if (!view) return anyAction(turn);
  if (rulebook.ordered && rulebook.range) return nextAmount(view, rulebook.range, turn);
  return nextChoice(view, turn);
}

/** An imitator that heeds only the lowest action it sees, so that more links pull it further down. */
function followLowest(turn: Turn): Action {
  const { view, rulebook } = turn;
  const lowest = least(view?.observed ?? [], ({ action }) => rulebook.actions.indexOf(action));
  return imitate(view && lowest ? { ...turn, view: { ...view, observed: [lowest] } } : turn);
}

const RULES: Record<(typeof BASELINE_NAMES)[number], (turn: Turn) => Action> = {
  'baseline/imitator': imitate,
  'baseline/lowest': followLowest,
  'baseline/random': anyAction,
};

/** Rule-based agents, by model name. They make no calls. */
export const baselines = new Map(Object.entries(RULES));
