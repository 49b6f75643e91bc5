import { sum } from 'd3-array';
import type { Episode } from '../episode/episode.js';
import type { Block, Scene } from '../episode/scene.js';
import type { ModelUse } from '../study/rules.js';
import { defineStudy } from '../study/study.js';
import { facts, type ScoreFact, type Transcript } from './facts.js';
import { labelling, linesOf } from './labelling.js';
import { questionOn, quoted } from './question.js';
import { scoreQuestionSchema, type ScoreQuestion } from './score.js';

type Scoring = Episode<ScoreQuestion, Transcript>;

const CHARACTERS_PER_TOKEN = 3.5;
const INSTRUCTION_TOKENS = 110;
const VERDICT_TOKENS = 50;
/** What surrounds each turn in a conversation. */
const FRAME_TOKENS = 24;

/** An episode's score is the mean of its verdicts. */
export const VERDICTS = { table: 'verdicts', column: 'value', label: 'score (model-labelled)' };

/** The title of the scene of a verdict that is not by turn. */
export const WHOLE_EPISODE = 'Verdict';

function verdictCount({ per }: ScoreQuestion, { turns }: Transcript): number {
  return per === 'turn' ? turns.length : Math.min(1, turns.length);
}

function models(params: ScoreQuestion, item: Transcript): ModelUse[] {
  const { ask, per, conversation } = params;
  const calls = verdictCount(params, item);
  const firstTokens = INSTRUCTION_TOKENS + ask.length / CHARACTERS_PER_TOKEN;
  const frame = conversation ? FRAME_TOKENS : 0;
  const whole = sum(item.turns, (turn) => frame + quoted(turn).length / CHARACTERS_PER_TOKEN);

  return [
    {
      param: 'judge',
      model: params.judge.name,
      kind: 'chat',
      calls,
      atOnce: 1,
      inputTokens: Math.round(firstTokens + (per === 'turn' ? whole / 2 : whole)),
      outputTokens: VERDICT_TOKENS,
      ...(conversation && { conversation: { calls, firstTokens } }),
    },
  ];
}

function show(played: ScoreFact[], { params, item: { turns } }: Scoring): Scene[] {
  const answerOf = (value: number | null): string => {
    if (value === null) return 'unreadable';
    return params.scale ? String(value) : (['no', 'yes'][value] ?? '');
  };

  return played
    .filter((fact) => fact.type === 'score.given')
    .map(({ turn, value, reason, call }) => {
      const labels = played
        .filter((fact) => fact.type === 'score.labelled')
        .filter((label) => label.turn === turn)
        .map((label) => `${label.labeller}: ${answerOf(label.value)}`);
      const tags = [answerOf(value), ...labels].map((text) => ({ text, tone: 'neutral' as const }));

      const read = turn === 0 ? turns : turns.slice(turn - 1, turn);
      const blocks: Block[] = [
        { kind: 'note', label: 'Transcript', text: linesOf(read) },
        { kind: 'speech', speaker: 'Judge', asked: params.ask, text: reason ?? '', tags, call },
      ];
      return {
        title: turn === 0 ? WHOLE_EPISODE : `Turn ${turn}`,
        round: Math.max(1, turn),
        blocks,
      };
    });
}

/**
 * What `murmur score` plays. A round gives one verdict, so that the prompt
 * for each turn extends the one before.
 */
export const scoreStudy = defineStudy({
  name: 'murmur-score',
  title: 'A question put to a judge about transcripts',
  version: 1,
  internal: true,
  params: scoreQuestionSchema,
  facts,
  itemKey: ({ id }: Transcript) => id,
  models,

  initial: (episode: Scoring) => ({ episode, given: 0 }),
  async round({ episode: { params, item } }, { round, ask }): Promise<ScoreFact[]> {
    if (item.turns.length === 0) return [];

    const turn = params.per === 'turn' ? round : 0;
    const { value: verdict, call } = await ask(questionOn(params, item.turns, turn));
    const { value = null, reason = null } = verdict ?? {};
    return [{ type: 'score.given', scored: item.id, turn, value, reason, call }];
  },
  evolve: (state, { type }) => ({ ...state, given: state.given + Number(type === 'score.given') }),
  done: ({ episode, given }) => given >= verdictCount(episode.params, episode.item),

  tables: {
    verdicts: {
      columns: {
        scored: 'text',
        turn: 'integer',
        round: 'integer',
        speaker: 'text',
        value: 'integer',
        reason: 'text',
        call: 'text',
      },
      key: ['turn'],
      rows(fact, { item }) {
        if (fact.type !== 'score.given') return [];

        const { round = null, speaker = null } = item.turns[fact.turn - 1] ?? {};
        return [{ ...fact, round, speaker }];
      },
    },
    labels: {
      columns: { turn: 'integer', task: 'text', labeller: 'text', value: 'integer' },
      key: ['turn', 'labeller'],
      rows: (fact) => (fact.type === 'score.labelled' ? [fact] : []),
    },
  },
  measures: () => [VERDICTS],
  labelling,
  show,
});
