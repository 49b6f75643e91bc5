import { z } from 'zod';
import { parseInput } from '../../core/input/parse-input.js';
import { readRows, type DataRow } from '../../core/items/read-rows.js';
import type { Hosts } from '../../core/python/hosts.js';
import type { Study } from '../../core/study/study.js';
import { answerTo, waitSchema } from './answer.js';
import { facts, type PythonFact } from './facts.js';
import { fit } from './fit.js';
import { ownParams, paramsSchema, withDefaults, type Params, type PythonRound } from './params.js';
import { openingOf } from './play.js';
import { rehearser } from './rehearse.js';
import { playRound } from './replay.js';
import { show, transcript } from './show.js';
import { evolve, initial, type State } from './state.js';
import { tables } from './tables.js';

async function relay(context: PythonRound, requests: unknown[]): Promise<unknown> {
  if (requests.length === 0) return openingOf(context);

  const perform = (): Promise<never> =>
    Promise.reject(new Error('a debugger is given stored results only'));
  const waits = parseInput(z.array(waitSchema), requests);
  const answered = await Promise.all(waits.map((wait) => answerTo(wait, { context, perform })));
  return { answers: answered.map(({ answer }) => answer) };
}

/** An experiment that a Python function plays. docs/episodes.md describes it. */
export function pythonStudy(hosts: Hosts): Study<Params, DataRow | null, State, PythonFact> {
  return {
    name: 'python',
    title: 'An experiment written in Python',
    version: 1,
    params: paramsSchema,
    program: 'python',
    withDefaults,
    openParams: true,
    facts,
    items: readRows,
    optionalItems: true,
    showItem: ({ id, columns }) => ({ id, ...columns }),
    changeable: (params) => ({ params: Object.keys(ownParams(params)) }),
    agentsIn: (played) =>
      played
        .filter((fact) => fact.type === 'agent.joined')
        .map(({ name, round }) => ({ name, joined: round })),

    initial,
    round: (state, context) => playRound(hosts, state, context),
    evolve,
    done: ({ done }) => done,

    tables,
    inOrderOfPlay: ['turns', 'calls'],
    ...fit([], []),
    texts: [
      { table: 'turns', column: 'value' },
      { table: 'messages', column: 'text' },
      { table: 'tool_calls', column: 'result' },
      { table: 'tool_calls', column: 'error' },
    ],
    show,
    transcript,
    code: {
      rehearse: rehearser(hosts),
      digestOf: ({ python }) => python.code,
      names: 'names',
      fit,
      replied: evolve,
      paramsRead: (played) =>
        played.flatMap((fact) => (fact.type === 'round.ended' ? fact.read : [])),
      relay,
    },
  };
}
