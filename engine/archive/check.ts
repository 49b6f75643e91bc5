// What an archive must meet before any of it is stored: the limits of a sweep file, applied to what
// its events define.
import { max, sum } from 'd3-array';
import { modelSchema } from '../../core/calls/agent-model.js';
import { engineFacts, isEngineFact } from '../../core/events/episode-facts.js';
import { SWEEP_SUBJECT } from '../../core/events/event.js';
import { cellsByParent } from '../../core/fork/branches.js';
import { withLaterParams } from '../../core/fork/lineage.js';
import { InputError } from '../../core/input/errors.js';
import { parseInput } from '../../core/input/parse-input.js';
import type { Study } from '../../core/study/study.js';
import { definitionFrom, designOf, type Definition } from '../../core/sweep/definition.js';
import {
  episodeCount,
  refuseUnstorable,
  refuseUnstorableCells,
  type Design,
} from '../../core/sweep/design.js';
import type { SweepFact } from '../../core/sweep/facts.js';
import { MAX_CELLS, MAX_EPISODES, MAX_SEEDS } from '../../core/sweep/file.js';
import { counted, excerpt } from '../../core/values/text.js';
import { studyOf, type Context } from '../context.js';
import { damaged, parsed, sweepFactsIn, type Part } from './read.js';

function refuseOver(count: number, most: number, noun: string): void {
  if (count > most)
    throw damaged(`it has ${counted(count, noun)}, and a sweep may have ${counted(most, noun)}`);
}

function episodesIn(definition: Definition): number {
  const { cells, fork } = definition;
  if (!fork) return episodeCount(designOf(definition));

  const cellsOf = cellsByParent(cells.values());
  return fork.branches * sum(fork.parents.values(), (parent) => cellsOf(parent).length);
}

function checkSize(definition: Definition, facts: SweepFact[]): number {
  const { cells, items, seeds, stop } = definition;
  refuseOver(cells.size, MAX_CELLS, 'cell');

  const episodes = episodesIn(definition);
  const mostSeeds = Math.max(seeds.length, max(stop?.at ?? []) ?? 0);
  refuseOver(episodes, MAX_EPISODES, 'episode');
  refuseOver(mostSeeds, MAX_SEEDS, 'seed');
  if (stop) refuseOver(cells.size * Math.max(1, items.size) * mostSeeds, MAX_EPISODES, 'episode');

  if (episodes < 1) throw damaged('it defines no episode');
  if (new Set(seeds).size < seeds.length) throw damaged('it has a seed twice');

  const totals = facts.flatMap((fact) => (fact.type === 'sweep.extended' ? [fact.episodes] : []));
  if (totals.at(-1) !== episodes)
    throw damaged(`it declares ${counted(totals.at(-1) ?? 0, 'episode')}, and defines ${episodes}`);
  if (totals.some((total, at) => total <= (totals[at - 1] ?? 0)))
    throw damaged('it is extended by no episode');
  return episodes;
}

/** A name that the study does not know may be that of a plugin's game, which need not be loaded. */
function checkCells(study: Study, { cells }: Design): void {
  for (const { id, fork } of cells) {
    for (const { model } of fork?.treatments.flatMap(({ seat }) => seat ?? []) ?? [])
      parseInput(modelSchema, model, (path) => [`cell ${excerpt(id, 20)}`, 'seat', ...path]);
  }

  for (const { id, params } of withLaterParams(cells)) {
    const issues = study.params.safeParse(params, { reportInput: true }).error?.issues ?? [];
    if (issues.every(({ code, input }) => code === 'invalid_value' && typeof input === 'string'))
      continue;

    parseInput(study.params, params, (path) => [`cell ${excerpt(id, 20)}`, ...path]);
  }
}

function checkDefinition(study: Study, { header }: Part, facts: SweepFact[]): number {
  const [first] = facts;
  if (first?.type !== 'sweep.defined') throw damaged('it defines no sweep');
  if (first.study !== header.study || first.version !== header.version)
    throw damaged('its header and its events name different studies');

  const definition = definitionFrom(facts);
  const design = designOf(definition);
  const count = (type: SweepFact['type']): number => sum(facts, (fact) => +(fact.type === type));
  // The checks below see only the last of each.
  if (
    count('sweep.defined') > 1 ||
    count('sweep.forked') > 1 ||
    count('cell.added') > design.cells.length ||
    count('parent.added') > (definition.fork?.parents.size ?? 0)
  ) {
    throw damaged('it defines something twice');
  }
  const episodes = checkSize(definition, facts);

  try {
    refuseUnstorableCells(
      'params',
      design.cells.map(({ id, params }) => ({ id, params })),
    );
    refuseUnstorable('items', design.items);
    // Another version of a study has other parameters, and its sweeps can still be read.
    if (study.version === header.version) checkCells(study, design);
  } catch (error) {
    throw error instanceof InputError ? damaged(error.message) : error;
  }
  return episodes;
}

/** Reads one sweep of an archive to its end, and counts its episodes. Throws an InputError. */
export async function checkPart(context: Context, part: Part): Promise<number> {
  const study = studyOf(context, part.header);
  const own: SweepFact[] = [];

  for await (const { record } of part.records) {
    if (record.record !== 'commit') continue;

    if (record.subject === SWEEP_SUBJECT) {
      for (const fact of sweepFactsIn(record)) own.push(fact);
    } else if (!parsed(engineFacts.array(), record.facts.filter(isEngineFact))) {
      throw damaged(`an event of episode ${excerpt(record.subject, 60)} cannot be read`);
    }
  }
  return checkDefinition(study, part, own);
}
