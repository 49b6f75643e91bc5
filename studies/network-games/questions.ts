import { range } from 'd3-array';
import type { Message } from '../../core/calls/call.js';
import { readChoice, readInteger } from '../../core/replies/readers.js';
import { closedObject } from '../../core/study/closed-object.js';
import type { Question } from '../../core/study/question.js';
import { fill } from '../../core/study/template.js';
import type { Action } from './game.js';
import type { Params } from './params.js';
import { shownActions, type Rulebook } from './rulebook.js';
import { spellNumber } from './spell-number.js';
import type { PastRound, State } from './state.js';
import { viewsOf, type View } from './view.js';

const field = 'action';

/** Each agent's prompt up to the end of a round, so that no round is rendered twice. */
const transcripts = new WeakMap<PastRound['acts'], Message[][]>();

type Answering = Pick<Question<Action>, 'schema' | 'read'> & { format: string };

function answering({ range: numbers }: Rulebook, actions: readonly Action[]): Answering {
  if (numbers) {
    return {
      format: `{"action": <a whole number from ${numbers.min} to ${numbers.max}>}`,
      schema: closedObject({
        action: { type: 'integer', minimum: numbers.min, maximum: numbers.max },
      }),
      read: (text, cut) => readInteger(text, { field, ...numbers, cut }),
    };
  }

  const choices = actions.map(String);
  return {
    format: `{"action": <${choices.map((choice) => JSON.stringify(choice)).join(' or ')}>}`,
    schema: closedObject({ action: { type: 'string', enum: choices } }),
    read: (text, cut) => readChoice(text, { field, choices, cut }),
  };
}

const PLACEBO = 'privately';

/** With a placebo every peer gets its sentence, so that links add information but no length. */
function padded(view: View, agent: number, { agents, placebo }: Params): View {
  if (!placebo) return view;

  const seen = new Map(view.observed.map((peer) => [peer.agent, peer.action]));
  const unseen = placebo === true ? PLACEBO : placebo;
  const peers = range(agents).filter((peer) => peer !== agent);
  return {
    ...view,
    observed: peers.map((peer) => ({ agent: peer, action: seen.get(peer) ?? unseen })),
  };
}

/** As text, since Mustache would take a payoff of 0 for a missing one. */
function spelt({ action, payoff, summary, observed }: View, withSummary: boolean): object {
  return {
    action: String(action),
    payoff: payoff === null ? '' : spellNumber(payoff),
    summary: withSummary ? (summary?.text ?? '') : '',
    observed: observed.map((seen) => ({ peer: `${seen.agent}`, peer_action: `${seen.action}` })),
  };
}

/** One round of an agent's prompt. */
interface Entry {
  action: Action;
  /** Its outcome, and the next round's question. */
  told: string;
}

function inOneMessage([first]: Message[], { told }: Entry): Message[] {
  return [{ role: 'user', content: `${first?.content}\n${told}` }];
}

/** The action that stood takes the reply's place, so an agent is told no more than in one message. */
function inConversation(before: Message[], { action, told }: Entry): Message[] {
  return [
    ...before,
    { role: 'assistant', content: `{"${field}": ${JSON.stringify(action)}}` },
    { role: 'user', content: told },
  ];
}

/** What each agent is asked in the next round. Its prompt starts with that of the round before. */
export function questionsFor(
  { episode, history }: State,
  rulebook: Rulebook,
): Omit<Question<Action>, 'model'>[] {
  const { agents, rounds, prompts, summary, conversation } = episode.params;
  const withRound = conversation ? inConversation : inOneMessage;
  const order = shownActions(rulebook, episode);
  const { format, schema, read } = answering(rulebook, order);
  const rules = rulebook.game.rules(rulebook.setup, order);

  const render = (template: string, agent: number, values?: object): string =>
    fill(template, { agents, rounds, rules, format, agent: `${agent}`, ...values });

  const extended = (before: Message[][], past: PastRound, withSummary: boolean): Message[][] =>
    viewsOf(past, episode, rulebook.game).map((view, agent) => {
      const { round } = past;
      const seen = spelt(padded(view, agent, episode.params), withSummary);
      const outcome = render(prompts.outcome, agent, { round, ...seen });
      const ask = render(prompts.ask, agent, { round: round + 1 });
      return withRound(before[agent] ?? [], { action: view.action, told: `${outcome}\n\n${ask}` });
    });

  function transcript(played: number): Message[][] {
    const past = history[played - 1];
    if (!past) {
      return range(agents).map((agent) => {
        const ask = render(prompts.ask, agent, { round: 1 });
        return [{ role: 'user', content: `${render(prompts.intro, agent)}\n\n${ask}` }];
      });
    }
    const sent =
      transcripts.get(past.acts) ?? extended(transcript(played - 1), past, summary === 'all');
    transcripts.set(past.acts, sent);
    // Keeping every round's prompts would take memory that grows with the square of the rounds.
    const earlier = history[played - 2];
    if (earlier) transcripts.delete(earlier.acts);
    return sent;
  }

  const last = history.at(-1);
  const byAgent =
    last && summary === 'last'
      ? extended(transcript(history.length - 1), last, true)
      : transcript(history.length);

  return byAgent.map((messages, agent) => ({
    purpose: 'act',
    agent,
    messages,
    schema,
    read,
    reminder: render(prompts.reminder, agent),
  }));
}
