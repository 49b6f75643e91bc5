// Turns what a user asks of a fork into its cells, or refuses it.
import { greatest, group, min } from 'd3-array';
import { modelSchema } from '../calls/agent-model.js';
import { isFirstAsked } from '../calls/kinds.js';
import type { Model } from '../calls/model.js';
import { askOf, turnNumberOf } from '../calls/tools.js';
import type { Cell } from '../cells/cell.js';
import { isModelReplied } from '../events/episode-facts.js';
import type { Fact } from '../events/fact.js';
import { InputError, suggest } from '../input/errors.js';
import { parseInput } from '../input/parse-input.js';
import type { Changeable } from '../study/rules.js';
import type { Study } from '../study/study.js';
import { asWritten, withDefaults, withModelDefaults } from '../sweep/defaults.js';
import { meantValue } from '../sweep/meant-value.js';
import { withParam } from '../sweep/set-param.js';
import { digest } from '../values/hash.js';
import { isRecord } from '../values/is-record.js';
import { counted, storable } from '../values/text.js';
import { agentText, ALL, type SeatOrName } from './agents.js';
import { paramsAt } from './lineage.js';
import { precedentIn, type Forked } from './precedent.js';
import type { ForkOrder } from './request.js';
import type { Change, Treatment } from './treatment.js';

/** This parent has no such moment, though others of its sweep may. */
export class NoSuchMoment extends InputError {}

export function checkOrder(order: ForkOrder): void {
  const { round, reply, step, set = {}, forget } = order;
  const agent = order.agent ?? order.agent_name;
  const [forces, sets] = [reply !== undefined, Object.keys(set).length > 0];
  const causes = [forces, sets, forget].filter(Boolean).length;
  const shared = Object.keys(set).find((key) => paramOf(key) !== 'model');

  const faults: [boolean, string][] = [
    [
      round === 'all' && causes > 0,
      '--round all only resamples; name one round, or leave out --reply, --set and --forget',
    ],
    [
      causes > 1,
      'give one of --reply, --set and --forget, so that the effect has one cause; or fork the fork',
    ],
    [!forces && step !== undefined, '--step says which reply is forced; add --reply'],
    [
      agent !== undefined && !forces && !sets,
      '--agent goes with --reply or with --set model=…, and --forget names its agent itself',
    ],
    [
      agent !== undefined && shared !== undefined,
      `--set: one agent can only be given another model; leave out --agent to change "${shared}" for all`,
    ],
    [
      round !== 'all' && causes === 0,
      'say what changes, with --agent and --reply, --set or --forget',
    ],
    [forces && agent === undefined, '--reply needs --agent, counted from 0'],
    [forces && storable(reply ?? '') !== reply, '--reply holds a NUL or half a character'],
  ];
  const [, message] = faults.find(([holds]) => holds) ?? [];
  if (message) throw new InputError(message);
}

/** An agent's seat in one parent. A study that does not list its agents is taken at the user's word. */
export function seatOf(study: Study, facts: Fact[], agent: SeatOrName, flag: string): number {
  const agents = study.agentsIn?.(facts);

  if (typeof agent === 'number') {
    if (!agents || agents[agent]) return agent;
    throw new NoSuchMoment(
      `there is no agent ${agent}; it has ${counted(agents.length, 'agent')}, counted from 0`,
    );
  }
  if (!agents) throw new InputError(`${flag} takes a seat here, counted from 0, not "${agent}"`);

  const names = agents.map(({ name }) => name);
  if (names.includes(agent)) return names.indexOf(agent);

  const known = names.filter((name) => name !== undefined).slice(0, 100);
  const { length: holders } = agents.filter(({ role }) => role === agent);
  if (holders > 0)
    throw new InputError(`${holders} agents have the role "${agent}"; give ${flag} a seat`);

  const cure = known.length > 0 ? suggest(agent, known) : 'give a seat, counted from 0';
  throw new NoSuchMoment(`there is no agent "${agent}"; ${cure}`);
}

/** Throws unless these agents are there as the round starts, and have a memory that can be emptied. */
export function checkForgetting(
  study: Study,
  facts: Fact[],
  round: number,
  forget: SeatOrName[],
): void {
  const agents = study.agentsIn?.(facts);
  if (!agents) {
    throw new InputError(
      `--forget is for protocols and Python episodes. The agents of ${study.name} have no memory to empty, as it writes each prompt from the episode's past`,
    );
  }

  for (const agent of forget) {
    const meant = agent === ALL ? agents : [agents[seatOf(study, facts, agent, '--forget')]];
    const joined = min(meant, (it) => it?.joined) ?? round;
    if (joined < round) continue;

    throw new NoSuchMoment(
      `${agent === ALL ? 'the first agent' : agentText(agent)} is only made in round ${joined}, and has nothing to forget as round ${round} starts; fork a round after ${joined}`,
    );
  }
}

/**
 * The call of one round whose reply is to be forced. An ask that called tools is forced in its last
 * turn, so that the calls stay, unless the step names a turn.
 */
export function purposeOf(study: Study, facts: Fact[], { round, agent, step }: ForkOrder): string {
  const asks = facts.filter(isModelReplied).filter(isFirstAsked);
  const turns = group(
    asks.filter((ask) => ask.agent === agent).map(({ purpose }) => purpose),
    (purpose) => (study.code ? askOf(purpose) : purpose),
  );
  const own = [...turns.keys()];
  // The log has ASK/10 before ASK/2, and an ask may have begun in an earlier round.
  const lastTurnOf = (ask: string): string => greatest(turns.get(ask) ?? [], turnNumberOf) ?? ask;

  if (step !== undefined && own.length > 0) {
    if (turns.has(step)) return lastTurnOf(step);

    const named = turns.get(askOf(step))?.find((it) => turnNumberOf(it) === turnNumberOf(step));
    if (named) return named;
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
  if (purpose !== undefined) return lastTurnOf(purpose);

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

/** The model that `--set` gives one seat. A dotted key changes the `present` one, and keeps the rest of it. */
export function seatedModel(
  study: Study,
  set: Record<string, unknown>,
  present: Model | undefined,
  sweep: Forked,
): Model {
  const { model } = Object.entries(set).reduce<Record<string, unknown>>(
    (all, [key, given]) => {
      const precedent = precedentIn(study, sweep, { anyKind: [key] }, key);
      return withParam(all, key, meantValue(given, precedent, ['--set', key]));
    },
    { model: asWritten({}, present, sweep.edition) },
  );
  if (Array.isArray(model))
    throw new InputError('--set model: one seat takes one model, not a list');

  const parsed = parseInput(modelSchema, model, (path) => ['--set', 'model', ...path]);
  return withModelDefaults(parsed, sweep.edition);
}

/** The control's treatment and the treated arm's. */
export function armsOf(sweep: string, round: number, change: Change): [Treatment, Treatment] {
  const both = { sweep, round, resampled: change.reply ? round + 1 : round };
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
