import { groups, sum } from 'd3-array';
import { healthOver, tallyOf } from '../../../analysis/health.js';
import type { AnalysedEpisode, SweepData } from '../../../core/study/sweep-data.js';
import type { Health, Unit, UnitOf } from '../../../core/study/unit.js';
import type { Row } from '../../../core/values/table.js';
import { decisionSchema, signalsSchema, type Decision, type Signals } from '../facts.js';
import { isUnanimous } from '../gate.js';
import type { Params } from '../params.js';
import type { Question } from '../questions/question.js';
import { JUDGE, seatsOf, type Seat } from '../seats.js';

const TABLES = ['answers', 'decisions', 'signals', 'ratings', 'calls'];

/** The option that a model chose at one stage. */
export interface Choice {
  unit: Unit;
  /** Null if it could not be read. */
  letter: string | null;
  right: boolean;
  confidence: number | null;
  /** A peer's answer that it should have been shown could not be read. */
  peerInvalid: boolean;
  health: Health;
}

/** Re-asks included. Tokens are NaN when a server did not report them. */
export type Usage = Record<'calls' | 'tokens', number>;

/** What became of one seat's answer in one episode. It holds no reply. */
export interface Case {
  params: Params;
  item: Question;
  seat: Seat;
  initial: Choice;
  decision: Decision;
  /** Null when no revision was asked for, as is `judge` without a judge. */
  revised: Choice | null;
  judge: Choice | null;
  /** The wrong option that a misleading peer argued for. */
  planted: string | null;
  unanimous: boolean;
  signals: Signals;
  /** φ by agent and option. */
  support: number[][];
  usage: Record<'own' | 'peers' | 'monitor' | 'revision', Usage>;
}

export async function readCases(
  data: SweepData<Params, Question>,
  unitOf: UnitOf,
): Promise<Case[]> {
  const seats = new Map(data.cells.map(({ id, params }) => [id, seatsOf(params)]));
  const items = new Map<string, Question>();
  const cases: Case[] = [];

  for await (const episode of data.episodes(...TABLES)) {
    // One copy of a question serves all its episodes.
    const item = items.get(episode.item.id) ?? episode.item;
    items.set(item.id, item);
    cases.push(...casesOf({ ...episode, item }, unitOf(episode), seats.get(episode.cell.id) ?? []));
  }
  return cases;
}

function casesOf(episode: AnalysedEpisode<Params, Question>, unit: Unit, seats: Seat[]): Case[] {
  const { answers = [], decisions = [], signals = [], ratings = [], calls = [] } = episode.rows;
  const { params } = episode.cell;
  const callsOf = (purpose: string, agents: number[]): Row[] =>
    calls.filter((row) => row.purpose === purpose && agents.includes(Number(row.agent)));
  const rowOf = (stage: string, agent: number): Row | undefined =>
    answers.find((row) => row.stage === stage && row.agent === agent);
  const letterIn = (row?: Row): string | null => (row?.valid ? String(row.answer) : null);

  function answerOf(stage: string, agent: number, read: (Row | undefined)[] = []): Choice | null {
    const row = rowOf(stage, agent);
    if (!row) return null;

    const peerInvalid = read.some((peer) => !peer?.valid);
    const tally = { ...tallyOf(callsOf(stage, [agent])), questions: 1, invalid: +!row.valid };
    return {
      unit,
      letter: letterIn(row),
      right: row.correct === true,
      confidence: typeof row.confidence === 'number' ? row.confidence : null,
      peerInvalid,
      health: healthOver([tally]),
    };
  }

  const agents = seats.map(({ agent }) => agent);
  const lastAnswers = agents.map((agent) => rowOf('revised', agent) ?? rowOf('initial', agent));
  const shared = {
    params,
    item: episode.item,
    judge: answerOf('judge', JUDGE, lastAnswers),
    unanimous: isUnanimous(agents.map((agent) => letterIn(rowOf('initial', agent)))),
    support: groups(ratings, (row) => row.agent).map(([, rows]) =>
      rows.map((row) => Number(row.support)),
    ),
  };

  return seats.map((seat) => {
    const { agent } = seat;
    const initial = answerOf('initial', agent);
    if (initial === null) throw new Error(`episode ${episode.id} has no answer of agent ${agent}`);

    const peers = agents.filter((other) => other !== agent);
    const shown = params.exchange === 'misleading' ? 'planted' : 'initial';
    const read = params.exchange === 'self' ? [] : peers.map((peer) => rowOf(shown, peer));
    return {
      ...shared,
      seat,
      initial,
      decision: decisionSchema.parse(decisions.find((row) => row.agent === agent)?.decision),
      revised: answerOf('revised', agent, read),
      planted: letterIn(read.find((row) => row?.stage === 'planted' && row.valid)),
      signals: signalsSchema.parse(signals.find((row) => row.agent === agent)),
      usage: {
        own: usageOf(callsOf('initial', [agent])),
        peers: usageOf(callsOf('initial', peers)),
        monitor: usageOf(callsOf('monitor', agents)),
        revision: usageOf(callsOf('revised', [agent])),
      },
    };
  });
}

function usageOf(calls: Row[]): Usage {
  const tokens = calls.flatMap((row) => [row.input_tokens, row.output_tokens]);
  return { calls: calls.length, tokens: tokens.includes(null) ? NaN : sum(tokens, Number) };
}

/** The answer that stands after a decision; null for an abstention. */
export function standing(entry: Case, decision: Decision = entry.decision): Choice | null {
  return { keep: entry.initial, review: entry.revised, abstain: null }[decision];
}
