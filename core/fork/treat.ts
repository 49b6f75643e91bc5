// Turns what a user asks of a fork into its cells, or refuses it.
import { range } from 'd3-array';
import { isFirstAsked } from '../calls/kinds.js';
import { askOf } from '../calls/tools.js';
import type { Cell } from '../cells/cell.js';
import { isModelReplied } from '../events/episode-facts.js';
import type { Fact } from '../events/fact.js';
import { InputError, suggest } from '../input/errors.js';
import { parseInput } from '../input/parse-input.js';
import type { Changeable } from '../study/rules.js';
import type { Study } from '../study/study.js';
import { asWritten, withDefaults } from '../sweep/defaults.js';
import { meantValue } from '../sweep/meant-value.js';
import { withParam } from '../sweep/set-param.js';
import { digest } from '../values/hash.js';
import { isRecord } from '../values/is-record.js';
import { counted, storable } from '../values/text.js';
import { paramsAt } from './lineage.js';
import { precedentIn, type Forked } from './precedent.js';
import type { ForkOrder } from './request.js';
import type { Treatment } from './treatment.js';

/** This parent has no such moment, though others of its sweep may. */
export class NoSuchMoment extends InputError {}

export function checkOrder(order: ForkOrder): void {
  const { round, reply, step, set } = order;
  const agent = order.agent ?? order.agent_name;
  const [forces, sets] = [reply !== undefined, Object.keys(set ?? {}).length > 0];
  const faults: [boolean, string][] = [
    [
      round === 'all' && (forces || sets),
      '--round all only resamples; name one round, or leave out --reply and --set',
    ],
    [forces && sets, 'give --reply or --set, so that the effect has one cause; or fork the fork'],
    [
      !forces && (agent !== undefined || step !== undefined),
      '--agent and --step say whose reply is forced; add --reply',
    ],
    [round !== 'all' && !forces && !sets, 'say what changes, with --agent and --reply or --set'],
    [forces && agent === undefined, '--reply needs --agent, counted from 0'],
    [forces && storable(reply ?? '') !== reply, '--reply holds a NUL or half a character'],
  ];
  const [, message] = faults.find(([holds]) => holds) ?? [];
  if (message) throw new InputError(message);
}

function seatOf(study: Study, rounds: Fact[][], name: string | undefined): number | undefined {
  if (name === undefined) return undefined;
  if (!study.code) throw new InputError(`--agent takes a seat here, counted from 0, not "${name}"`);

  const names = study.code.agentsIn(rounds.flat());
  if (names.includes(name)) return names.indexOf(name);
  throw new NoSuchMoment(`there is no agent "${name}"; ${suggest(name, names.slice(0, 100))}`);
}

/** The ask of one round whose reply is to be forced. */
function purposeOf(study: Study, facts: Fact[], { round, agent, step }: ForkOrder): string {
  const asks = facts
    .filter(isModelReplied)
    .filter(isFirstAsked)
    // Not the turns that follow a tool call.
    .filter(({ purpose }) => !study.code || askOf(purpose) === purpose);
  const own = asks.filter((ask) => ask.agent === agent).map(({ purpose }) => purpose);

  if (step !== undefined && own.length > 0) {
    if (own.includes(step)) return step;
    throw new NoSuchMoment(
      `agent ${agent} had no step "${step}" in round ${round}; ${suggest(step, own)}`,
    );
  }

  const isSpoken = (purpose: string): boolean => study.speech?.includes(purpose) ?? true;
  const [purpose, another] = own.filter(isSpoken);
  if (another !== undefined) {
    throw new InputError(
      `agent ${agent} was asked more than once in round ${round}; choose with --step from ${own.join(', ')}`,
    );
  }
  if (purpose !== undefined) return purpose;

  const asked = new Set(asks.flatMap((ask) => (isSpoken(ask.purpose) ? (ask.agent ?? []) : [])));
  const others =
    asked.size > 0
      ? `choose from ${[...asked].sort((a, b) => a - b).join(', ')}`
      : 'nor was any other, and a rule-based agent gives no reply to force';
  throw new NoSuchMoment(`agent ${agent} was not asked in round ${round}; ${others}`);
}

/** The parameter of a key, which may be dotted. */
export const paramOf = (key: string): string => key.split('.')[0] ?? key;

/** The changes of `--set`, as whole parameters with their defaults, and what to know about them. */
export function changesOf(
  study: Study,
  { cell, facts }: { cell: Cell; facts: Fact[] },
  round: number,
  set: Record<string, unknown>,
  sweep: Forked,
): Pick<Treatment, 'params' | 'variables'> & { warnings: string[] } {
  const { edition } = sweep;
  const earlier = cell.fork?.treatments ?? [];
  const before = paramsAt(cell.params, earlier, round);
  const changeable: Partial<Changeable> = study.changeable?.(before, round, facts) ?? {};
  const { params = [], variables = [], caveats = {} } = changeable;

  const entries = Object.entries(set).map(([key, given]): [string, unknown] => [
    key,
    meantValue(given, precedentIn(study, sweep, changeable, key), ['--set', key]),
  ]);
  const ofParams = entries.filter(([key]) => !variables.includes(key));
  const ofVariables = entries.filter(([key]) => variables.includes(key));
  const [fixed] = ofParams.find(([key]) => !params.includes(paramOf(key))) ?? [];
  if (fixed !== undefined) {
    const names = [...params, ...variables];
    const cure = names.length > 0 ? `these can: ${names.join(', ')}` : 'nothing can; use --reply';
    throw new InputError(`--set: "${fixed}" cannot change in round ${round}; ${cure}`);
  }

  const parsed = (given: unknown, changes: [string, unknown][]): Record<string, unknown> => {
    const written = asWritten(study, given, edition);
    const changed = changes.reduce(
      (all, [key, value]) => withParam(all, key, value),
      isRecord(written) ? written : {},
    );
    const checked = parseInput(study.params, changed, (path) => ['--set', ...path]);
    const result = withDefaults(study, checked, edition);
    return isRecord(result) ? result : {};
  };
  const after = parsed(before, ofParams);
  const whole = ofParams.map(([key]): [string, unknown] => [paramOf(key), after[paramOf(key)]]);
  // They also have to fit what an earlier fork changes in a later round.
  for (const later of earlier.filter((treatment) => treatment.round > round)) {
    parsed(paramsAt(cell.params, earlier, later.round), whole);
  }

  return {
    ...(whole.length > 0 && { params: Object.fromEntries(whole) }),
    ...(ofVariables.length > 0 && { variables: Object.fromEntries(ofVariables) }),
    warnings: entries.flatMap(([key]) => caveats[paramOf(key)] ?? []),
  };
}

/** The treatments of one parent, given its rounds. `changes` are those of its cell. */
export function treatmentsOf(
  study: Study,
  sweep: string,
  order: ForkOrder,
  rounds: Fact[][],
  changes: (round: number) => Pick<Treatment, 'params' | 'variables'>,
): Treatment[] {
  const { round, reply: text } = order;
  if (round === 'all') {
    return range(1, rounds.length + 1).map((at) => ({
      sweep,
      round: at,
      resampled: at,
      arm: null,
    }));
  }

  const facts = rounds[round - 1];
  if (!facts) {
    throw new NoSuchMoment(
      `there is no round ${round}; it has ${counted(rounds.length, 'round')}, counted from 1`,
    );
  }

  const agent = order.agent ?? seatOf(study, rounds, order.agent_name);
  const forces = text !== undefined && agent !== undefined;
  const change = forces
    ? { reply: { agent, purpose: purposeOf(study, facts, { ...order, agent }), text } }
    : changes(round);
  const both = { sweep, round, resampled: forces ? round + 1 : round };
  return [
    { ...both, arm: 'control' },
    { ...both, arm: 'treated', ...change },
  ];
}

export function forkedCell(parent: Cell, treatment: Treatment): Cell {
  const treatments = [...(parent.fork?.treatments ?? []), treatment];
  const id = digest([parent.id, treatment], 12);
  return { ...parent, id, fork: { cell: parent.id, treatments } };
}
