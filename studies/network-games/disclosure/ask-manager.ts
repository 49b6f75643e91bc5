import type { Model } from '../../../core/calls/model.js';
import { readValues } from '../../../core/replies/read-values.js';
import type { Wanted } from '../../../core/replies/wanted.js';
import { closedObject } from '../../../core/study/closed-object.js';
import type { Question } from '../../../core/study/question.js';
import { shownActions, type Rulebook } from '../rulebook.js';
import { spellNumber } from '../spell-number.js';
import type { PastRound, State } from '../state.js';
import type { Allowance } from './budget.js';

export interface Order {
  /** Shown first, and then those who acted most like it. */
  agent: number;
  links: number;
}

const FORMAT = '{"agent": <the agent to show first>, "links": <how many links to use>}';

function told({ round, link_count, acts, summary, welfare }: PastRound): string {
  const moves = acts.map(
    ({ agent, action, payoff }) => `Agent ${agent} chose ${action} and got ${spellNumber(payoff)}.`,
  );
  const links = round === 1 ? '' : `, with ${link_count} links`;
  return `Round ${round}${links}: ${moves.join(' ')} ${summary.text} In all they got ${spellNumber(welfare)}.`;
}

/** The manager is told every action and payoff so far, and nothing that the game hides from all. */
export function managerQuestion(
  model: Model,
  { episode, history }: State,
  rulebook: Rulebook,
  { left, most }: Allowance,
): Question<Order> {
  const { agents, rounds } = episode.params;
  const rules = rulebook.game.rules(rulebook.setup, shownActions(rulebook, episode));
  const wanted: Wanted[] = [
    { name: 'agent', type: 'integer', min: 0, max: agents - 1 },
    { name: 'links', type: 'integer', min: 0, max: most },
  ];
  const allowed = `"agent" is from 0 to ${agents - 1}, and "links" from 0 to ${most}.`;

  const content = [
    `You manage ${agents} agents who play a game of ${rounds} rounds. Each was told these rules:`,
    rules,
    'Your goal is the highest total payoff for the whole group. Your only means is to show agents what others chose ' +
      'in the round before. One link shows one choice to one agent for one round, and you have a budget of links for the whole game. ' +
      `The agent that you name is shown first, which takes ${agents - 1} links if all are to see it. Further links show those who chose most like it.`,
    history.map(told).join('\n'),
    `Round ${history.length + 1} is next, and ${left} links are left. Reply with only this JSON: ${FORMAT} ${allowed}`,
  ].join('\n\n');

  return {
    model,
    purpose: 'manage',
    messages: [{ role: 'user', content }],
    schema: closedObject({
      agent: { type: 'integer', minimum: 0, maximum: agents - 1 },
      links: { type: 'integer', minimum: 0, maximum: most },
    }),
    read(text, cut) {
      const [agent, links] = readValues(wanted, text, cut);
      return typeof agent === 'number' && typeof links === 'number' ? { agent, links } : undefined;
    },
    reminder: `That reply had no allowed choice. Reply with only this JSON: ${FORMAT} ${allowed}`,
  };
}
