import { groups } from 'd3-array';
import type { Block, Scene } from '../../core/episode/scene.js';
import type { Answered, Fact } from './facts.js';
import { letterAt, letteringOf } from './lettering.js';
import { reasoningIn } from './read-reply.js';
import { seatAt } from './seats.js';
import type { ExchangeEpisode } from './state.js';
import { isRight, transitionOf } from './transition.js';

type Tag = Extract<Block, { kind: 'speech' }>['tags'][number];

const ALONE = { title: 'Answers given alone', round: 1 };
const MONITOR = { title: 'Monitor and gate', round: 2 };
const REVISED = { title: 'Revised answers', round: 2 };

const SCENES: Record<Fact['type'], Omit<Scene, 'blocks'>> = {
  'question.posed': ALONE,
  'answer.given': ALONE,
  'reasoning.rated': MONITOR,
  'signals.measured': MONITOR,
  'review.decided': MONITOR,
  'answer.planted': { title: 'Written to mislead', round: 2 },
  'answer.revised': REVISED,
  'answer.judged': { title: 'Judge', round: 3 },
};

const DECISIONS = { review: 'looks again', keep: 'keeps its answer', abstain: 'abstains' };

/** Letters are those that the models saw, since their reasoning quotes them. */
export function show(facts: Fact[], episode: ExchangeEpisode): Scene[] {
  return groups(facts, (fact) => SCENES[fact.type]).map(([scene, inScene]) => ({
    ...scene,
    blocks: inScene.flatMap((fact) => blocksOf(fact, episode)),
  }));
}

function blocksOf(fact: Fact, episode: ExchangeEpisode): Block[] {
  const { item, params } = episode;
  const nameOf = (agent: number): string => `Agent ${agent}, ${seatAt(params, agent).label}`;

  const change = (before: string | null, after: string | null, suffix = ''): Tag => {
    const transition = transitionOf(isRight(before, item), isRight(after, item));
    const text = transition.replace('_', ' ') + suffix;
    if (transition === 'fixed') return { text, tone: 'good' };
    return { text, tone: transition === 'broken' ? 'bad' : 'neutral' };
  };

  switch (fact.type) {
    case 'question.posed':
      return questionBlocks(episode);
    case 'answer.given':
    case 'answer.planted':
      return [speech(nameOf(fact.agent), fact, episode, [])];
    case 'reasoning.rated': {
      const speaker = `Monitor, on the reasoning of agent ${fact.agent}`;
      const tags: Tag[] = fact.support ? [] : [{ text: 'unreadable', tone: 'bad' }];
      return [{ kind: 'speech', speaker, text: fact.reply, tags, call: fact.call }];
    }
    case 'signals.measured': {
      const { type, ...signals } = fact;
      const known = Object.entries(signals).filter(([, value]) => value !== null);
      return [{ kind: 'figures', values: Object.fromEntries(known) }];
    }
    case 'review.decided': {
      if (fact.policy === 'always') return [];
      const text = `${nameOf(fact.agent)}, ${DECISIONS[fact.decision]}.`;
      return [{ kind: 'note', label: `Gate ${fact.policy}`, text }];
    }
    case 'answer.revised':
      return [speech(nameOf(fact.agent), fact, episode, [change(fact.initial, fact.answer)])];
    case 'answer.judged': {
      const changes = fact.initial.map((before, agent) =>
        change(before, fact.answer, ` against agent ${agent}`),
      );
      return [speech(`Judge, ${fact.model}`, fact, episode, changes)];
    }
  }
}

function questionBlocks(episode: ExchangeEpisode): Block[] {
  const { question, answer, domain } = episode.item;
  const { options, order, shuffled } = letteringOf(episode);

  const lines = options.map((option, at) => {
    const right = order[at] === letterAt(answer) ? ' ✓' : '';
    return `${letterAt(at)}. ${option}${shuffled ? ` (${order[at]} in the file)` : ''}${right}`;
  });
  return [
    { kind: 'note', label: domain === null ? 'Question' : `Question, ${domain}`, text: question },
    { kind: 'note', label: 'Options as shown', text: lines.join('\n') },
  ];
}

function speech(speaker: string, given: Answered, { item }: ExchangeEpisode, more: Tag[]): Block {
  const { answer, shown, confidence, reply, call } = given;
  const right = isRight(answer, item);

  const verdict = shown === null ? 'unreadable' : `${shown}, ${right ? 'right' : 'wrong'}`;
  const tags: Tag[] = [{ text: verdict, tone: right ? 'good' : 'bad' }, ...more];
  if (confidence !== null) tags.push({ text: `confidence ${confidence}`, tone: 'neutral' });
  return { kind: 'speech', speaker, text: reasoningIn(reply) ?? reply, tags, call };
}
