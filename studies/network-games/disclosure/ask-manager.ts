import type { Message } from '../../../core/calls/call.js';
import type { Model } from '../../../core/calls/model.js';
import { readValues } from '../../../core/replies/read-values.js';
import type { Wanted } from '../../../core/replies/wanted.js';
import { closedObject } from '../../../core/study/closed-object.js';
import type { Again, Question } from '../../../core/study/question.js';
import { shownActions, type Rulebook } from '../rulebook.js';
import { spellNumber } from '../spell-number.js';
import type { PastRound, State } from '../state.js';
import { ceilingIn, type Allowance } from './budget.js';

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

function formatFor(agents: number, most: number): string {
  return `Reply with only this JSON: ${FORMAT} "agent" is from 0 to ${agents - 1}, and "links" from 0 to ${most}.`;
}

/** In a conversation, each round that the manager answered for ends a message. */
function messagesOf({ episode, history }: State, briefing: string, left: number): Message[] {
  const { agents, conversation } = episode.params;
  const messages: Message[] = [];
  let news: string[] = [];

  function ask(round: number, left: number): void {
    const format = formatFor(agents, Math.min(left, ceilingIn(episode, round)));
    const next = `Round ${round} is next, and ${left} links are left. ${format}`;
    const opening = messages.length === 0 ? [briefing] : [];
    messages.push({ role: 'user', content: [...opening, news.join('\n'), next].join('\n\n') });
    news = [];
  }

  for (const past of history) {
    news.push(told(past));
    const { shown } = past;
    if (!conversation || !shown || shown.reply === null) continue;

    ask(shown.round, shown.left + shown.link_count);
    // Some servers refuse an empty message.
    messages.push({ role: 'assistant', content: shown.reply || '(no reply)' });
  }
  ask(history.length + 1, left);
  return messages;
}

/** The manager is told every action and payoff so far, and nothing that the game hides from all. */
export function managerQuestion(
  model: Model,
  state: State,
  rulebook: Rulebook,
  { left, most }: Allowance,
): Question<Order> {
  const { episode, history } = state;
  const { agents, rounds, conversation } = episode.params;
  const wanted: Wanted[] = [
    { name: 'agent', type: 'integer', min: 0, max: agents - 1 },
    { name: 'links', type: 'integer', min: 0, max: most },
  ];

  const briefing = [
    `You manage ${agents} agents who play a game of ${rounds} rounds. Each was told these rules:`,
    rulebook.game.rules(rulebook.setup, shownActions(rulebook, episode)),
    'Your goal is the highest total payoff for the whole group. Your only means is to show agents what others chose ' +
      'in the round before. One link shows one choice to one agent for one round, and you have a budget of links for the whole game. ' +
      `The agent that you name is shown first, which takes ${agents - 1} links if all are to see it. Further links show those who chose most like it.`,
  ].join('\n\n');

  const schemaUpTo = (links: number): Record<string, unknown> =>
    closedObject({
      agent: { type: 'integer', minimum: 0, maximum: agents - 1 },
      links: { type: 'integer', minimum: 0, maximum: links },
    });
  const withinBudget: Again<Order> = {
    schema: schemaUpTo(most),
    read(text, cut) {
      const [agent, links] = readValues(wanted, text, cut);
      return typeof agent === 'number' && typeof links === 'number' ? { agent, links } : undefined;
    },
    reminder: `That reply had no allowed choice. ${formatFor(agents, most)}`,
  };

  return {
    model,
    purpose: 'manage',
    messages: messagesOf(state, briefing, left),
    ...withinBudget,
    // A schema that changes loses the cache, so only a re-ask's shrinks with the budget.
    ...(conversation && { schema: schemaUpTo(ceilingIn(episode, history.length + 1)) }),
    again: () => withinBudget,
  };
}
