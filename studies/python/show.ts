import { groups } from 'd3-array';
import type { Block, Scene } from '../../core/episode/scene.js';
import { NO_REPLY } from '../../core/episode/transcript.js';
import type { PlayedTurn } from '../../core/episode/turn.js';
import { withoutRepeats } from '../../core/episode/without-repeats.js';
import { counted } from '../../core/values/text.js';
import { agentsIn, answerText, type AgentActed, type PythonFact } from './facts.js';

const MOST_NAMED = 6;

const told = (label: string, text: string): Block => ({ kind: 'note', label, text, talk: true });

function listeners(seats: number[], names: string[]): string {
  if (seats.length > MOST_NAMED) return counted(seats.length, 'agent');
  return seats.map((seat) => names[seat]).join(', ');
}

function speechOf(fact: AgentActed, asked: boolean): Block {
  const { name, step, valid, kept, call, prompt, reply } = fact;
  const marks = Object.entries({
    [step]: step !== 'ask',
    'by rule': call === null,
    forgotten: !kept,
  });
  const tags = marks
    .filter(([, holds]) => holds)
    .map(([text]) => ({ text, tone: 'neutral' as const }));

  return {
    kind: 'speech',
    speaker: name,
    step,
    ...(asked && prompt && { asked: prompt }),
    text: valid ? answerText(fact) : `${reply}\n\nTaken as ${answerText(fact)}`,
    tags: valid ? tags : [...tags, { text: 'unreadable', tone: 'bad' }],
    call,
  };
}

/** An episode as a conversation: prompts, tool calls with their results, messages and answers. */
export function show(facts: PythonFact[]): Scene[] {
  const names = agentsIn(facts);

  // The prompt of an ask that calls tools stands before its first call.
  const askOf = ({ round, agent, step }: Pick<AgentActed, 'round' | 'agent' | 'step'>): string =>
    `${round} ${agent} ${step}`;
  const prompts = new Map(
    facts.filter((fact) => fact.type === 'agent.acted').map((fact) => [askOf(fact), fact.prompt]),
  );

  function blocksOf(fact: PythonFact): Block[] {
    switch (fact.type) {
      case 'agent.joined':
        return fact.system ? [told(`System prompt of ${fact.name}`, fact.system)] : [];
      case 'agent.forgot':
        return [{ kind: 'note', text: `${names[fact.agent]} forgets everything.` }];
      case 'message.told': {
        const to = listeners(fact.to, names);
        return [told(fact.sender === null ? `To ${to}` : `${fact.sender} to ${to}`, fact.text)];
      }
      case 'tool.called': {
        const { name: speaker, tool, result, error, call } = fact;
        const prompt = prompts.get(askOf(fact));
        prompts.delete(askOf(fact));

        return [
          ...(prompt ? [told(`To ${speaker}`, prompt)] : []),
          {
            kind: 'tool',
            speaker,
            tool,
            arguments: fact.arguments,
            result: error ?? result ?? '',
            failed: error !== null,
            call,
          },
        ];
      }
      case 'agent.acted':
        return [speechOf(fact, prompts.has(askOf(fact)))];
      case 'row.logged':
        return [{ kind: 'figures', values: { table: fact.table, ...fact.row } }];
      default:
        return [];
    }
  }

  const scenes = groups(facts, ({ round }) => round).map(([round, own]): Scene => {
    const records = own
      .filter((fact) => fact.type === 'value.recorded')
      .map(({ name, value }) => [name, value]);
    const figures: Block[] =
      records.length > 0 ? [{ kind: 'figures', values: Object.fromEntries(records) }] : [];
    return { title: `Round ${round}`, round, blocks: [...own.flatMap(blocksOf), ...figures] };
  });

  const end = facts.find((fact) => fact.type === 'episode.returned');
  if (end && Object.keys(end.measures).length > 0) {
    const blocks: Block[] = [{ kind: 'figures', values: end.measures }];
    scenes.push({ title: 'End', round: end.round, blocks });
  }
  return withoutRepeats(scenes);
}

/** What agents said and did. Prompts, and messages from no agent, are left out, since they tell the cell. */
export function transcript(facts: PythonFact[]): PlayedTurn[] {
  // A name, such as "liar", can tell the cell.
  const names = agentsIn(facts).map((_, seat) => `Agent ${seat}`);

  return facts.flatMap((fact): PlayedTurn[] => {
    const { round } = fact;
    if (fact.type === 'agent.acted') {
      const text = fact.valid ? answerText(fact) : `${NO_REPLY}\n${answerText(fact)}`;
      return [{ round, speaker: `Agent ${fact.agent}`, step: fact.step, text, call: fact.call }];
    }
    if (fact.type === 'tool.called') {
      const outcome = fact.error === null ? `Result: ${fact.result}` : `Error: ${fact.error}`;
      return [
        {
          round,
          speaker: `Agent ${fact.agent}`,
          step: 'tool',
          text: `${fact.tool}(${fact.arguments})\n${outcome}`,
          call: fact.call,
        },
      ];
    }
    if (fact.type !== 'message.told' || fact.agent === null) return [];
    return [
      {
        round,
        speaker: `Agent ${fact.agent}`,
        step: `to ${listeners(fact.to, names)}`,
        text: fact.text,
      },
    ];
  });
}
