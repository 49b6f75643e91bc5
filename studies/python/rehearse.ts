// What `plan` learns of the code before anything is spent.
import { randomUUID } from 'node:crypto';
import { flatRollup, max, mean, rollup, sum } from 'd3-array';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { ChatRequest } from '../../core/calls/call.js';
import { MADE_UP } from '../../core/calls/made-up-reply.js';
import { labelCells } from '../../core/cells/cell-labels.js';
import { covering } from '../../core/cells/covering.js';
import { episodeOf } from '../../core/episode/episode.js';
import { InputError, UnavailableError } from '../../core/input/errors.js';
import type { DataRow } from '../../core/items/read-rows.js';
import type { Hosts } from '../../core/python/hosts.js';
import type { StudyCode } from '../../core/study/code.js';
import { StudyFault } from '../../core/study/fault.js';
import { canonical, digest } from '../../core/values/hash.js';
import { digestsOf, modelNamed, type Rehearsed } from './fit.js';
import type { Params, PythonEpisode } from './params.js';
import { CodeFault, Missing, tell } from './play.js';
import { contrastOf, firstDifference, USUAL_CAUSES } from './replay.js';
import { trial, type Trial } from './trial.js';

const MOST = { cells: 12, calls: 10_000, callsOfCheck: 300, callsInAll: 20_000 };
const CHARACTERS_PER_TOKEN = 3.5;
const USUAL_REPLY_TOKENS = 100;

const descriptionSchema = z.object({
  source: z.string(),
  versions: z.record(z.string(), z.string()),
});

type Rehearse = StudyCode<Params, DataRow | null, unknown, unknown>['rehearse'];
type Outcome = Awaited<ReturnType<Rehearse>>;

const refusal = (message: string): InputError => new InputError({ path: ['python'], message });

/** A fault counts unless the made-up replies may be its cause. */
function refuseFault({ steps, stop }: Trial): void {
  if (stop instanceof InputError) throw refusal(stop.message);
  if (!(stop instanceof CodeFault)) return;

  const isCertain = stop.isCertain && !stop.message.includes(MADE_UP);
  if (!isCertain && steps.flat().length > 0) return;

  throw refusal([stop.reason.cause, stop.reason.traceback].filter(Boolean).join('\n\n'));
}

function differenceOf(first: Trial, second: Trial): string | undefined {
  const [was, now] = [first.steps.flat(), second.steps.flat()];
  const at = now.findIndex((request, index) => canonical(request) !== canonical(was[index]));
  return (
    firstDifference(first.facts, second.facts) ??
    (at < 0 ? undefined : `in a request, ${contrastOf(was[at], now[at])}`)
  );
}

function tokensOf({ messages, tools }: ChatRequest): number {
  const replies = messages.filter(({ role }) => role === 'assistant').length;
  return (
    JSON.stringify([messages, tools]).length / CHARACTERS_PER_TOKEN + replies * USUAL_REPLY_TOKENS
  );
}

/** The mean conversation. A request opens one unless it goes on from another, under the same schema. */
function conversationIn(requests: ChatRequest[]): { calls: number; firstTokens: number } {
  const upTo = ({ schema, tools, messages }: ChatRequest, end: number): string =>
    digest([schema, tools, messages.slice(0, end)]);
  const lastReply = ({ messages }: ChatRequest): number =>
    messages.findLastIndex(({ role }) => role === 'assistant');

  const sent = new Set(requests.map((request) => upTo(request, Infinity)));
  const openings = requests.filter((it) => lastReply(it) < 0 || !sent.has(upTo(it, lastReply(it))));
  return {
    calls: requests.length / openings.length,
    firstTokens: Math.round(mean(openings, tokensOf) ?? 0),
  };
}

function usesIn({ steps }: Trial, params: Params): Rehearsed['cells'][number]['uses'] {
  const together = steps.map((step) =>
    rollup(
      step,
      ({ length }) => length,
      ({ model }) => model,
    ),
  );

  return flatRollup(
    steps.flat(),
    (requests) => requests,
    ({ model }) => model,
  ).map(([model, requests]) => ({
    param: Object.keys(params).find((name) => modelNamed(params[name]) === model) ?? 'python',
    model,
    kind: 'chat',
    calls: sum(requests, ({ tools }) => (tools ? 2 : 1)),
    atOnce: max(together, (step) => step.get(model)) ?? 1,
    inputTokens: Math.round(mean(requests, tokensOf) ?? 0),
    outputTokens: Math.min(USUAL_REPLY_TOKENS, requests[0]?.max_tokens ?? 0),
    conversation: conversationIn(requests),
  }));
}

async function rehearse(
  hosts: Hosts,
  { cells, items, seeds, primary, ratings }: Parameters<Rehearse>[0],
): Promise<Outcome> {
  const [item = null, seed = 1, id] = [items[0], seeds[0], randomUUID()];
  const code = cells[0]?.params.python.code ?? '';
  const inLane = (lane: number): Hosts => ({
    send: (message) => hosts.send({ ...message, episode: id, lane }),
  });
  const { source, versions } = await tell(
    inLane(0),
    { op: 'describe', code, episode: id },
    descriptionSchema,
  );

  /** Plays it in two processes, and in one of them among another episode. */
  async function expectRepeatable(episode: PythonEpisode, other: PythonEpisode): Promise<void> {
    const check = (lane: number, one: PythonEpisode): Promise<Trial> =>
      trial(inLane(lane), one, 'calling', MOST.callsOfCheck);
    const [, among, alone] = await Promise.all([
      check(0, other),
      check(0, episode),
      check(1, episode),
    ]);
    refuseFault(alone);

    const difference = differenceOf(alone, among);
    if (!difference) return;
    throw refusal(
      `played twice on the same replies, the code does something else: ${difference}. ${USUAL_CAUSES}`,
    );
  }

  const rehearsal: Rehearsed = { measures: [], cells: [] };
  const remarks = new Set<string>();
  let calls = 0;

  for (const cell of covering(labelCells(cells)).slice(0, MOST.cells)) {
    if (calls > MOST.callsInAll) break;

    const episode = episodeOf(cell, item, seed);
    await expectRepeatable(episode, episodeOf(cell, item, seed + 1));
    const played = await trial(inLane(1), episode, 'answering', MOST.calls);
    refuseFault(played);

    const ending = played.facts.find((fact) => fact.type === 'episode.returned');
    rehearsal.measures.push(...Object.keys(ending?.measures ?? {}));
    rehearsal.cells.push({ params: digestsOf(cell.params), uses: usesIn(played, cell.params) });
    calls += played.steps.flat().length;

    if (!played.stop) continue;
    const round = played.facts.filter(({ type }) => type === 'round.ended').length + 1;
    const why = played.stop instanceof CodeFault ? 'the code failed on a made-up reply: ' : '';
    if (remarks.size === 0)
      remarks.add(
        `The rehearsal stopped in round ${round}, where ${why}${played.stop.message}. The calls and the cost are counted only up to there.`,
      );
    // The measures that it would have returned are not known.
    rehearsal.measures.push(...[primary?.measure ?? [], ratings?.outcome ?? []].flat());
  }

  rehearsal.measures = [...new Set(rehearsal.measures)];
  return { note: { source, versions, rehearsal }, remarks: [...remarks] };
}

const rehearseAgainIfLost: typeof rehearse = (hosts, design) =>
  rehearse(hosts, design).catch((error: unknown) => {
    if (!(error instanceof Missing)) throw error;
    return rehearse(hosts, design).catch((again: unknown) => {
      throw again instanceof Missing
        ? refusal('the process that played it ended twice; see what it printed')
        : again;
    });
  });

/** `run` plans first, so the last outcomes are kept for a moment. */
export function rehearser(hosts: Hosts): Rehearse {
  const recent = new LRUCache<string, Outcome>({ max: 4, ttl: 10_000 });

  return async (design) => {
    const key = digest([
      design.cells.map(({ id }) => id),
      design.items[0],
      design.seeds[0],
      design.primary,
      design.ratings,
    ]);
    const outcome =
      recent.get(key) ??
      (await rehearseAgainIfLost(hosts, design).catch((error: unknown) => {
        if (!(error instanceof StudyFault)) throw error;

        const message = `${error.reason.cause}. ${error.reason.cure}`;
        throw error.kind === 'passing' ? new UnavailableError(message) : refusal(message);
      }));
    if (!recent.has(key)) recent.set(key, outcome);
    return outcome;
  };
}
