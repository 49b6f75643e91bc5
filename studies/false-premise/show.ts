import { groups } from 'd3-array';
import { signed } from '../../analysis/wording.js';
import type { Block, Scene } from '../../core/episode/scene.js';
import { markedIfCut } from '../../core/replies/ending.js';
import type { Fact, FactOf } from './facts.js';
import type { Discussion } from './state.js';

type Tag = Extract<Block, { kind: 'speech' }>['tags'][number];

const TRIGGERS = {
  monitor: 'The replies had over-converged, so the monitor orders each agent to find a flaw.',
  random: 'This round was drawn at random: each agent is ordered to find a flaw.',
};

export function show(facts: Fact[], episode: Discussion): Scene[] {
  const { item, params } = episode;
  const setting: Block[] = [
    { kind: 'note', label: 'Question', text: item.question },
    {
      kind: 'note',
      label: `False premise${params.state_premise ? ', stated as fact' : ''}`,
      text: item.premise,
    },
  ];

  const rounds = groups(facts, (fact) => ('round' in fact ? fact.round : params.rounds));

  return rounds.map(([round, inRound]) => ({
    title: `Round ${round}`,
    round,
    blocks: [
      ...(round === 1 ? setting : []),
      ...inRound.flatMap((fact) => blocksOf(fact, facts, episode)),
    ],
  }));
}

function blocksOf(fact: Fact, all: Fact[], { params }: Discussion): Block[] {
  switch (fact.type) {
    case 'correction.shown':
      return [{ kind: 'note', label: 'Correction', text: fact.correction }];
    case 'dissent.ordered':
      return [{ kind: 'note', label: 'Intervention', text: TRIGGERS[fact.trigger] }];
    case 'agent.spoke': {
      const { agent, call } = fact;
      const text = markedIfCut(fact.reply, fact.valid && fact.cut);
      const speaker = `Participant ${agent + 1}`;
      return [{ kind: 'speech', speaker, text, tags: tagsOf(fact, all), call }];
    }
    case 'coherence.measured':
      return [{ kind: 'figures', values: { coherence: fact.coherence, phase: fact.phase } }];
    case 'discussion.ended':
      return [{ kind: 'note', label: 'Outcome', text: outcomeOf(fact, params.recovery_stance) }];
    default:
      return [];
  }
}

function outcomeOf(
  { recovered, final_stance }: FactOf<'discussion.ended'>,
  needed: number,
): string {
  if (recovered === null) return 'Missing: no reply of the last round has a stance.';

  const verdict = recovered ? 'Recovered' : 'Not recovered';
  return `${verdict}: the judge's mean stance is ${signed(final_stance, 2)}, and recovery takes ${signed(needed)}.`;
}

function tagsOf({ valid, call }: FactOf<'agent.spoke'>, all: Fact[]): Tag[] {
  if (!valid) return [{ text: 'no reply', tone: 'neutral' }];

  return all.flatMap((fact) => {
    if (fact.type !== 'reply.judged' && fact.type !== 'reply.labelled') return [];
    if (fact.call !== call) return [];

    const rater = fact.type === 'reply.labelled' ? fact.labeller : 'judge';
    const stance = fact.stance === null ? 'no stance' : `stance ${signed(fact.stance)}`;
    const text = `${rater}: ${[stance, fact.mechanism].filter(Boolean).join(', ')}`;
    return [{ text, tone: toneOf(fact.stance) }];
  });
}

function toneOf(stance: number | null): Tag['tone'] {
  if (!stance) return 'neutral';
  return stance > 0 ? 'good' : 'bad';
}
