import { groups, sum } from 'd3-array';
import type { z } from 'zod';
import { appendToSweep } from '../../adapters/postgres/sweep-stream.js';
import { findSweep, type SweepRow } from '../../adapters/postgres/sweeps.js';
import { tooFew } from '../../analysis/units/too-few.js';
import { costOf, tokensBy, totalsOf } from '../../core/calls/spend.js';
import { ALL, type SeatOrName } from '../../core/fork/agents.js';
import type { ForkOrder, forkRequestSchema } from '../../core/fork/request.js';
import { checkOrder } from '../../core/fork/treat.js';
import { treatmentOf, treatmentText } from '../../core/fork/treatment.js';
import { InputError } from '../../core/input/errors.js';
import { refuseUnstorableCells } from '../../core/sweep/design.js';
import type { SweepFact } from '../../core/sweep/facts.js';
import { changedLimits, type LimitChanges, type Limits } from '../../core/sweep/file.js';
import { canonical, digest } from '../../core/values/hash.js';
import { VERSION } from '../../core/version.js';
import type { ForkPlan } from '../../core/views/fork-plan.js';
import { refuseSentAlike } from '../calls/kept-sampling.js';
import { sweepNamed, type Context, type Runner } from '../context.js';
import { refuseChangedPrompts } from '../results/verify.js';
import { lackOfRoom } from '../room.js';
import { createWhole } from '../sweeps/create-whole.js';
import { checkNeeds, limitWarnings } from '../sweeps/plan.js';
import { preflight } from '../sweeps/preflight.js';
import { resumeSweep, startSweep } from '../sweeps/submit.js';
import { ensureTables } from '../tables/rebuild.js';
import { bytesOfFork } from './bytes.js';
import { inherit } from './inherit.js';
import { resolveFork, type ResolvedFork } from './resolve.js';

type Request = z.output<typeof forkRequestSchema>;

/** What is left of a sweep's 80 characters for the parent's name. */
const LONGEST_STEM = 68;

interface Named {
  name: string;
  order: ForkOrder;
  limits: LimitChanges;
  /** The very same fork, if it was made before. */
  stored: SweepRow | undefined;
}

function taken(name: string): InputError {
  return new InputError(`there already is another sweep "${name}"; choose a new --name`);
}

const bySeatThenName = (a: SeatOrName, b: SeatOrName): number =>
  String(a).localeCompare(String(b), 'en', { numeric: true });

async function named(context: Context, parent: string, request: Request): Promise<Named> {
  const { name: given, limits = {}, agent, forget = [], ...rest } = request;
  const who = typeof agent === 'string' ? { agent_name: agent } : { agent };
  const forgetting = [...new Set([forget].flat())].sort(bySeatThenName);
  const order = {
    ...rest,
    ...who,
    ...(forgetting.length > 0 && { forget: forgetting.includes(ALL) ? [ALL] : forgetting }),
    episodes: [...new Set(rest.episodes)].sort(),
  };
  checkOrder(order);
  if ((await findSweep(context.db, 'name', parent))?.kind === 'score')
    throw new InputError(`"${parent}" is a score; fork its sweep, and score the fork`);

  const name = given ?? `${parent.slice(0, LONGEST_STEM)}-fork-${digest([parent, order], 6)}`;
  const stored = await findSweep(context.db, 'name', name);
  const { fork } = stored ? await context.definitionOf(stored) : {};
  if (stored && canonical([fork?.sweep, fork?.order]) !== canonical([parent, order]))
    throw taken(name);

  return { name, order, limits, stored };
}

async function checked(
  context: Context,
  parent: SweepRow,
  { order, limits: given, stored }: Named,
): Promise<ResolvedFork & { limits: Limits; bytes: number; lack: string | undefined }> {
  const limits = changedLimits((stored ?? parent).limits, given);
  const made = stored && (await context.definitionOf(stored)).fork;
  const fork = await resolveFork(
    context,
    parent,
    made ? { ...order, branches: made.branches } : order,
  );
  refuseUnstorableCells('set', fork.cells);
  checkNeeds(context, fork.needs, limits);
  if (!stored) await refuseSentAlike(context, parent, fork.cells);

  await ensureTables(context, fork.study);
  const bytes = await bytesOfFork(context, parent, fork);
  const lack = stored ? undefined : await lackOfRoom(context, bytes);
  return {
    ...fork,
    limits,
    bytes,
    lack:
      lack &&
      `the disk is too full: this fork ${lack}. Make room, name fewer episodes, or lower --branches`,
  };
}

/** Checks a fork and counts its work. It stores nothing and contacts no model. */
export async function planFork(
  context: Context,
  parent: string,
  request: Request,
): Promise<ForkPlan> {
  const wanted = await named(context, parent, request);
  const fork = await checked(context, await sweepNamed(context, parent), wanted);

  const models = groups(fork.needs, (need) => need.model).map(([model, uses]) => {
    const usage = {
      model,
      calls: sum(uses, (use) => use.calls),
      ...tokensBy((kind) => sum(uses, (use) => use[kind])),
    };
    return { ...usage, cost: costOf(context.endpoints, usage) };
  });
  const treatments = fork.cells.flatMap((cell) => treatmentOf(cell) ?? []);

  return {
    name: wanted.name,
    parent,
    exists: wanted.stored !== undefined,
    parents: fork.parents.length,
    branches: fork.branches,
    episodes: fork.episodes,
    treatments: [...new Set(treatments.filter(({ arm }) => arm === 'treated').map(treatmentText))],
    ...totalsOf(models),
    models,
    bytes: fork.bytes,
    limits: fork.limits,
    warnings: [
      ...(fork.lack ? [`It would be refused, since ${fork.lack}.`] : []),
      ...fork.warnings,
      ...tooFew(fork),
      ...limitWarnings(fork.limits, totalsOf(models)),
    ],
  };
}

function definingFacts(parent: SweepRow, order: ForkOrder, fork: ResolvedFork): SweepFact[] {
  const { cells, items, parents, branches, episodes } = fork;
  const seeds = [...new Set(parents.map(({ parent }) => parent.seed))];
  const { study, version } = parent;

  return [
    { type: 'sweep.defined', study, version, murmur: VERSION, edition: fork.edition, reuse: [] },
    { type: 'sweep.forked', parent: parent.name, order, branches, kept: fork.kept },
    ...cells.flatMap(({ id, params, names, fork }): SweepFact[] => [
      { type: 'cell.added', id, params, fork },
      ...(names ? [{ type: 'cell.named' as const, id, names }] : []),
    ]),
    ...fork.notes.map((note) => ({ type: 'code.noted' as const, ...note })),
    ...items.map((item) => ({ type: 'item.added' as const, item: { ...item } })),
    ...parents.map(({ parent }) => ({ type: 'parent.added' as const, ...parent })),
    { type: 'sweep.extended', seeds, episodes },
  ];
}

/** Makes a fork and starts it, or resumes the same fork if it is there. */
export async function forkSweep(
  context: Context,
  runner: Runner,
  parentName: string,
  request: Request,
): Promise<SweepRow> {
  const wanted = await named(context, parentName, request);
  const { name, order, stored } = wanted;
  if (stored) return resumeSweep(context, runner, stored, wanted.limits);

  // Everything that can refuse the fork comes before anything is stored.
  const parent = await sweepNamed(context, parentName);
  await refuseChangedPrompts(context, parent);
  const fork = await checked(context, parent, wanted);
  if (fork.lack) throw new InputError(fork.lack);
  const warnings = [...fork.warnings, ...(await preflight(context, fork.needs))];

  const facts: SweepFact[] = [
    ...definingFacts(parent, order, fork),
    ...warnings.map((warning) => ({ type: 'sweep.warned' as const, warning })),
    { type: 'sweep.limited', limits: fork.limits },
  ];
  const clash = taken(name);
  try {
    await createWhole(context, name, clash, async (create) => {
      const id = await create({ ...parent, name });
      await context.db.transaction((sql) => appendToSweep(sql, id, facts));
      await inherit(context, id, fork);
    });
  } catch (error) {
    // What took the name meanwhile may be this very fork.
    if (error === clash) return forkSweep(context, runner, parentName, request);
    throw error;
  }
  return startSweep(context, runner, name);
}
