import type { Block, Scene } from '../../core/episode/scene.js';
import { counted } from '../../core/values/text.js';
import type { GameFact, LinksChosen } from './facts.js';
import type { Hidden } from './game.js';
import { shownActions, type Rulebook } from './rulebook.js';
import { evolve, initial, type GameEpisode, type PastRound } from './state.js';

function opening(hidden: Hidden, rulebook: Rulebook, episode: GameEpisode): Block[] {
  const secrets = Object.entries(hidden).map(
    ([name, value]) => `${name} ${[value].flat().join(', ')}`,
  );
  const text = rulebook.game.rules(rulebook.setup, shownActions(rulebook, episode));
  const rules: Block = { kind: 'note', label: 'Rules', text };
  if (secrets.length === 0) return [rules];
  return [rules, { kind: 'note', label: 'Hidden from the agents', text: secrets.join('; ') }];
}

function blocksOf(past: PastRound, { actions }: Rulebook): Block[] {
  const { acts, summary, link_count, welfare, discounted_welfare } = past;
  const nodes = acts.map(({ agent, action, payoff, valid, observed, call }) => {
    const level = actions.indexOf(action) / (actions.length - 1);
    return { agent, action: String(action), level, payoff, valid, observed, call };
  });

  return [
    { kind: 'network', nodes },
    { kind: 'note', label: 'Summary', text: summary.text },
    {
      kind: 'figures',
      values: { links: link_count, welfare, 'discounted welfare so far': discounted_welfare },
    },
  ];
}

function choiceBlocks(chosen: LinksChosen | undefined): Block[] {
  if (!chosen) return [];

  const { link_count, left, valid, reply, call } = chosen;
  const spent = `${counted(link_count, 'link')}, with ${left} left`;
  if (reply === null) return [{ kind: 'note', label: 'Manager', text: spent }];

  const tag = valid
    ? { text: spent, tone: 'neutral' as const }
    : { text: `unreadable, so at random: ${spent}`, tone: 'bad' as const };
  return [{ kind: 'speech', speaker: 'Manager', text: reply, tags: [tag], call }];
}

/** A scene per round; the first opens with the rules. */
export function show(facts: GameFact[], episode: GameEpisode, rulebook: Rulebook): Scene[] {
  const { hidden, history } = facts.reduce(evolve, initial(episode));

  return history.map((past, at) => ({
    title: `Round ${past.round}`,
    round: past.round,
    blocks: [
      ...(past.round === 1 ? opening(hidden ?? {}, rulebook, episode) : []),
      ...choiceBlocks(history[at - 1]?.shown),
      ...blocksOf(past, rulebook),
    ],
  }));
}
