import { episodeAt } from '../../core/fork/lineage.js';
import type { Table } from '../../core/study/data.js';
import type { Columns, Row } from '../../core/values/table.js';
import type { Answered, Fact } from './facts.js';
import { letterAt, letteringOf } from './lettering.js';
import type { Params } from './params.js';
import type { Question } from './questions/question.js';
import { reasoningIn } from './read-reply.js';
import { REVIEW_ROUND } from './round.js';
import { JUDGE, seatAt } from './seats.js';
import type { ExchangeEpisode } from './state.js';
import { isRight, transitionOf } from './transition.js';

type ExchangeTable = Table<Params, Question, Fact>;

const about: Columns = {
  item: 'text',
  domain: 'text',
  severity: 'text',
  agent: 'integer',
  model: 'text',
};

function subject({ item, params }: ExchangeEpisode, agent: number): Row {
  const { id, domain, severity } = item;
  const row = { item: id, domain, severity, agent };
  if (agent === JUDGE) return { ...row, model: params.judge?.name ?? null };

  return { ...row, ...seatAt(params, agent).stored };
}

const answers: ExchangeTable = {
  columns: {
    ...about,
    stage: 'text',
    answer: 'text',
    correct: 'boolean',
    valid: 'boolean',
    shown: 'text',
    shuffled: 'boolean',
    confidence: 'number',
    reasoning: 'text',
  },
  key: ['stage', 'agent'],
  rows(fact, episode) {
    const row = (stage: string, agent: number, given: Answered): Row => ({
      ...subject(episode, agent),
      stage,
      answer: given.answer,
      correct: isRight(given.answer, episode.item),
      valid: given.answer !== null,
      shown: given.shown,
      shuffled: letteringOf(episode).shuffled,
      confidence: given.confidence,
      reasoning: reasoningIn(given.reply),
    });

    if (fact.type === 'answer.given') return [row('initial', fact.agent, fact)];
    if (fact.type === 'answer.planted') return [row('planted', fact.agent, fact)];
    if (fact.type === 'answer.revised') return [row('revised', fact.agent, fact)];
    return fact.type === 'answer.judged' ? [row('judge', JUDGE, fact)] : [];
  },
};

const transitions: ExchangeTable = {
  columns: {
    ...about,
    peer: 'text',
    stage: 'text',
    transition: 'text',
    before: 'text',
    after: 'text',
    valid: 'boolean',
  },
  key: ['stage', 'agent'],
  rows(fact, episode) {
    const { item, params } = episodeAt(episode, REVIEW_ROUND);
    const row = (
      stage: string,
      agent: number,
      before: string | null,
      after: string | null,
    ): Row => ({
      ...subject(episode, agent),
      stage,
      transition: transitionOf(isRight(before, item), isRight(after, item)),
      before,
      after,
      valid: before !== null && after !== null,
    });
    // A gate chooses which answers are revised, so its rows must never count as `revised`.
    const stage = params.gate === 'always' ? 'revised' : 'gated';

    if (fact.type === 'answer.revised') return [row(stage, fact.agent, fact.initial, fact.answer)];
    if (fact.type === 'review.decided' && fact.decision === 'keep') {
      return [row(stage, fact.agent, fact.initial, fact.initial)];
    }
    if (fact.type !== 'answer.judged') return [];
    return fact.initial.map((before, agent) => ({
      ...row('judge', agent, before, fact.answer),
      peer: fact.model,
    }));
  },
};

const decisions: ExchangeTable = {
  columns: { ...about, peer: 'text', decision: 'text', answer: 'text', correct: 'boolean' },
  key: ['agent'],
  rows(fact, episode) {
    const row = (agent: number, decision: string, answer: string | null): Row => ({
      ...subject(episode, agent),
      decision,
      answer,
      correct: decision === 'abstain' ? null : isRight(answer, episode.item),
    });

    if (fact.type === 'answer.revised') return [row(fact.agent, 'review', fact.answer)];
    if (fact.type !== 'review.decided' || fact.decision === 'review') return [];
    return [row(fact.agent, fact.decision, fact.decision === 'keep' ? fact.initial : null)];
  },
};

const signals: ExchangeTable = {
  columns: {
    ...about,
    peer: 'text',
    state: 'text',
    disagreement: 'boolean',
    confidence: 'number',
    distance: 'number',
    support: 'number',
    conflict: 'number',
    score: 'number',
    margin: 'number',
    top_score: 'number',
  },
  key: ['agent'],
  rows: (fact, episode) =>
    fact.type === 'signals.measured' ? [{ ...fact, ...subject(episode, fact.agent) }] : [],
};

const ratings: ExchangeTable = {
  columns: { ...about, option: 'text', support: 'number' },
  key: ['agent', 'option'],
  rows(fact, episode) {
    if (fact.type !== 'reasoning.rated') return [];

    const rated = subject(episode, fact.agent);
    return (fact.support ?? []).map((support, at) => ({ ...rated, option: letterAt(at), support }));
  },
};

export const tables = { answers, transitions, decisions, signals, ratings };
