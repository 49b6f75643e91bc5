// Adaptive disclosure: a manager places each round's links from what has happened so far.
import { range, sort, sum } from 'd3-array';
import { observedBy, type Link } from '../../../core/networks/link.js';
import { networkOf } from '../../../core/networks/network.js';
import type { Random } from '../../../core/values/random.js';
import { difference } from '../../../stats/ties.js';
import type { AgentActed, LinksChosen } from '../facts.js';
import type { Action } from '../game.js';
import type { Rulebook } from '../rulebook.js';
import type { GameRound, State } from '../state.js';
import { managerQuestion } from './ask-manager.js';
import { allowanceIn } from './budget.js';

type Choice = Pick<LinksChosen, 'observed' | 'valid' | 'reply' | 'call'>;

/** Shows the first agent to all the others, then the second, until the links are used up. */
function showInOrder(ranked: AgentActed[], links: number, random: Random): number[][] {
  const observers = random.shuffle(range(ranked.length));
  const all = ranked.flatMap(({ agent: shown }) =>
    observers.filter((agent) => agent !== shown).map((agent): Link => [agent, shown]),
  );
  return observedBy(ranked.length, all.slice(0, links));
}

/**
 * Best for the group first: by the welfare that an action would give if all copied it. An agent's own
 * payoff only breaks ties, since in a dilemma it is highest for the worst example.
 */
function bestFirst(
  acts: AgentActed[],
  { hidden }: State,
  { game, setup }: Rulebook,
  context: GameRound,
): AgentActed[] {
  const welfareOf = (action: Action): number => {
    const chance = { hidden: hidden ?? {}, random: context.random('copied') };
    return sum(
      game.play(
        acts.map(() => action),
        setup,
        chance,
      ).payoffs,
    );
  };
  const actions = new Set(acts.map(({ action }) => action));
  const welfare = new Map([...actions].map((action) => [action, welfareOf(action)]));

  return acts.toSorted(
    (a, b) =>
      difference(welfare.get(b.action) ?? 0, welfare.get(a.action) ?? 0) || b.payoff - a.payoff,
  );
}

/** One agent, and then the others by how near their actions were to its own. */
function likestFirst(acts: AgentActed[], first: number, { ordered }: Rulebook): AgentActed[] {
  const model = acts.find(({ agent }) => agent === first)?.action;
  return sort(acts, ({ agent, action }) => {
    if (agent === first) return -1;
    return ordered ? Math.abs(Number(action) - Number(model)) : Number(action !== model);
  });
}

async function choose(state: State, context: GameRound, rulebook: Rulebook): Promise<Choice> {
  const { params, seed } = context.episode;
  const { manager } = params;
  const allowance = allowanceIn(state, context.round);
  const [last, earlier] = state.history.toReversed();

  // Shuffled, so that no tie goes by seat.
  const acts = context.random('ties').shuffle(last?.acts ?? []);
  const observers = context.random('observers');
  const atRandom = (links: number): number[][] => networkOf(params, links, seed).observed;
  const byRule = (observed: number[][]): Choice => ({
    observed,
    valid: true,
    reply: null,
    call: null,
  });

  if (manager === undefined || allowance.most === 0) return byRule(atRandom(0));
  if (manager === 'after_fall') {
    const fell = last && earlier && difference(last.welfare, earlier.welfare) < 0;
    return byRule(atRandom(fell ? allowance.most : 0));
  }
  if (manager === 'best' || manager === 'worst') {
    const ranked = bestFirst(acts, state, rulebook, context);
    if (manager === 'worst') ranked.reverse();
    return byRule(showInOrder(ranked, allowance.usual, observers));
  }

  const { value, text, call } = await context.ask(
    managerQuestion(manager, state, rulebook, allowance),
  );
  const observed = value
    ? showInOrder(likestFirst(acts, value.agent, rulebook), value.links, observers)
    : atRandom(allowance.usual);
  return { observed, valid: value !== null, reply: text, call };
}

/** The manager's links for this round. There are none without a manager, or a round to show. */
export async function chooseLinks(
  state: State,
  context: GameRound,
  rulebook: Rulebook,
): Promise<LinksChosen | undefined> {
  const { round } = context;
  if (round === 1 || !context.episode.params.manager) return undefined;

  const choice = await choose(state, context, rulebook);
  const link_count = choice.observed.flat().length;
  const left = allowanceIn(state, round).left - link_count;
  return { type: 'links.chosen', round, link_count, left, ...choice };
}
