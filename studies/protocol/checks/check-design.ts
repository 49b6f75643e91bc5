import { InputError, type Problem } from '../../../core/input/errors.js';
import type { DataRow } from '../../../core/items/read-rows.js';
import { FIRST_EDITION } from '../../../core/sweep/defaults.js';
import { counted } from '../../../core/values/text.js';
import { programOf, type Program } from '../params.js';
import { stepsOf } from '../protocol.js';
import { checkColumns } from './columns.js';
import { ignoredSettings } from './ignored-settings.js';
import type { Manner } from './made-up.js';
import { mostCalls, tooSlowToCount } from './most-calls.js';
import { refuseTraceTags } from './trace-tags.js';
import { openTrials, type Design, type Trial, type Trials } from './trials.js';

// Budgets are in the meter's steps, so that a file gets the same verdict on any machine.
/** For each cell and kind of row, on readable and on unreadable replies. */
const FOR_EVERY_CELL = 12_000_000;
/** For further manners, rows and seeds. */
const FOR_BREADTH = 600_000;
/** For what later rounds and long texts would take. */
const FOR_LIMITS = 3_000_000;
const FOR_COUNTING = 40_000_000;
const MOST_WARNINGS = 20;

function* crossed({ cells, items, seeds }: Design, manners: Manner[]): Generator<Trial> {
  for (const seed of seeds) {
    for (const item of items) {
      for (const manner of manners) for (const cell of cells) yield { cell, item, seed, manner };
    }
  }
}

interface Rehearsed {
  trial: Trial;
  steps: number;
  isWhole: boolean;
}

/** The trials on readable replies, and whether every episode was played to its end. */
async function rehearseEveryCell(
  sample: Design,
  trials: Trials,
): Promise<{ rehearsed: Rehearsed[]; isWhole: boolean }> {
  const manners: Manner[] = ['varied', 'unreadable'];
  const allowance = FOR_EVERY_CELL / (sample.cells.length * sample.items.length * manners.length);
  const rehearsed: Rehearsed[] = [];
  let shortfall: string | undefined;

  for (const trial of crossed(sample, manners)) {
    if (trials.used() > 2 * FOR_EVERY_CELL) {
      shortfall = 'left out some cells or rows';
      break;
    }
    const before = trials.used();
    const stopped = await trials.run(trial, allowance);
    if (trial.manner === 'varied')
      rehearsed.push({ trial, steps: trials.used() - before, isWhole: stopped === undefined });
    if (stopped !== undefined) shortfall ??= `stopped after ${counted(stopped, 'round')}`;
  }

  const cure = 'to have all of it tried, plan it once with fewer rounds or cells';
  if (shortfall)
    trials.warn({
      path: ['protocol'],
      message: `the sweep is large, so the rehearsal ${shortfall}; ${cure}`,
    });
  return { rehearsed, isWhole: !shortfall };
}

function asksForText({ protocol }: Program): boolean {
  const fields = stepsOf(protocol).flatMap((step) => (step.kind === 'ask' ? step.fields : []));
  return fields.some(({ type }) => type === 'text');
}

/** Looks for the limits that lie past the rehearsed rounds, or past short replies. The heaviest cells go first. */
async function foreseeLimits(rehearsed: Rehearsed[], trials: Trials): Promise<void> {
  const heaviest = rehearsed.toSorted((a, b) => b.steps - a.steps);
  const byManner = {
    varied: heaviest.filter(({ isWhole }) => !isWhole),
    longest: heaviest.filter(({ trial }) => asksForText(programOf(trial.cell.params))),
  };

  for (const manner of ['varied', 'longest'] as const) {
    const end = trials.used() + FOR_LIMITS;
    for (const { trial } of byManner[manner]) {
      if (trials.used() > end) break;
      await trials.run({ ...trial, manner, foresees: true }, FOR_LIMITS);
    }
  }
}

async function rehearseMore(design: Design, sample: Design, trials: Trials): Promise<void> {
  const end = trials.used() + FOR_BREADTH;
  const lists = [
    crossed(sample, ['mixed', 'lowest', 'highest']),
    crossed({ ...sample, items: design.items.slice(1) }, ['varied']),
    crossed({ ...sample, seeds: design.seeds.slice(1) }, ['varied', 'mixed']),
  ];

  for (const list of lists) {
    for (const trial of list) {
      if (trials.used() > end) return;
      await trials.run(trial, FOR_BREADTH / 3);
    }
  }
}

/** Counts the calls here, where it can pause, so that the engine's own count finds them ready. */
async function countCalls(
  { cells, seeds }: Design,
  items: (DataRow | null)[],
  trials: Trials,
): Promise<void> {
  const end = trials.used() + FOR_COUNTING;

  for (const { params } of cells) {
    for (const item of items) {
      const { warnings, steps } = mostCalls(params, item, seeds);
      warnings.forEach(trials.warn);
      await trials.spent(1 + steps);
      if (trials.used() > end) throw tooSlowToCount();
    }
  }
}

function idleParts({ protocol }: Program, { roles, steps }: Trials['asked']): Problem[] {
  const silent = protocol.roles
    .filter(({ name }) => !roles.has(name))
    .map(({ name, path }) => ({
      path,
      message: `this role is never asked; add a step with "ask: ${name}", check its count and each "when", or remove it`,
    }));
  const skipped = stepsOf(protocol)
    .filter((step) => step.kind === 'ask' && !steps.has(step.name))
    .map(({ path }) => ({
      path: [...path, 'ask'],
      message:
        'nobody was asked this in any rehearsal; check its "when", and the count of its role',
    }));
  return [...silent, ...skipped];
}

function templatesInParams({ cells }: Design): Problem[] {
  const message =
    'a parameter is data, so agents would see its {{ }} as they are; put the template in the prompt, and choose in it with {% if %}';

  return cells.flatMap(({ params, locate }) =>
    Object.entries(params)
      .filter(([, value]) => typeof value === 'string' && /\{\{ ?[a-z]|\{%/i.test(value))
      .map(([name]) => ({ path: locate([name]), message })),
  );
}

/** Rehearses a sweep before anything is spent. Throws an InputError, and returns warnings. */
export async function checkDesign(design: Design): Promise<Problem[]> {
  const rows = design.items.filter((item) => item !== null);
  const every = design.cells.map(({ params }) => programOf(params));
  for (const { slip } of every) if (slip) throw slip;
  const programs = [...new Map(every.map((program) => [program.protocol, program])).values()];
  programs.forEach(refuseTraceTags);

  const columns = programs.map((program) => checkColumns(program, rows));
  const examples = rows.length > 0 ? [...new Set(columns.flatMap((use) => use.examples))] : [null];
  const sample = { ...design, items: examples, seeds: design.seeds.slice(0, 1) };

  const trials = openTrials(design);
  const { rehearsed, isWhole } = await rehearseEveryCell(sample, trials);
  await foreseeLimits(rehearsed, trials);
  await rehearseMore(design, sample, trials);
  await countCalls(design, rows.length > 0 ? rows : [null], trials);

  const ignored = ignoredSettings(design).slice(0, MOST_WARNINGS);
  const isStrict = programs.some(({ edition }) => edition > FIRST_EDITION);
  if (isStrict && ignored.length > 0) throw new InputError(ignored);

  const idle = isWhole ? programs.flatMap((program) => idleParts(program, trials.asked)) : [];
  [
    ...ignored,
    ...idle,
    ...columns.flatMap((use) => use.warnings),
    ...templatesInParams(design),
  ].forEach(trials.warn);
  return trials.warnings().slice(0, MOST_WARNINGS);
}
