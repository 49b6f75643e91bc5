import { setImmediate } from 'node:timers/promises';
import { labelCells } from '../../../core/cells/cell-labels.js';
import { InputError, type Problem } from '../../../core/input/errors.js';
import type { DataRow } from '../../../core/items/read-rows.js';
import type { CheckedDesign } from '../../../core/study/rules.js';
import { LimitFault } from '../language/fault.js';
import { programOf, type Params } from '../params.js';
import { Refusal } from '../refusal.js';
import { MANNERS } from './made-up.js';
import { rehearseEpisode, type Trial, type Watcher } from './rehearsal.js';

export type Design = CheckedDesign<Params, DataRow | null>;

const STEPS_BETWEEN_PAUSES = 50_000;

/** Runs the trials of one sweep, and gathers what they show. */
export interface Trials extends Pick<Watcher, 'spent'> {
  /** Returns the round after which the allowance ended it, if it did. Throws an InputError. */
  run(trial: Trial, allowance: number): Promise<number | undefined>;
  /** Only the first about each place is kept. */
  warn(problem: Problem): void;
  warnings(): Problem[];
  used(): number;
  /** The roles that were asked, and the names of the asks. */
  asked: { roles: Set<string>; steps: Set<string> };
}

export function openTrials({ cells }: Design): Trials {
  const { axes, cells: labelled } = labelCells(cells);
  const labels = new Map(labelled.map((cell) => [cell.id, cell.labels]));
  const placed = new Map(cells.map((cell) => [cell.id, cell]));
  const warnings = new Map<string, Problem>();
  const asked = { roles: new Set<string>(), steps: new Set<string>() };
  let [used, lastPause] = [0, 0];

  function inTrial(message: string, { cell, item, manner }: Trial): string {
    const values = axes.map((axis) => `${axis} = ${labels.get(cell.id)?.[axis]}`);
    const setting = [...values, ...(item ? [`item ${item.id}`] : []), MANNERS[manner]];
    return `${message}. Met in a rehearsal with ${setting.join(', ')}`;
  }

  /** Where a place only names a parameter, it is the parameter's value that is at fault. */
  function blamed({ path = [], message }: Problem, trial: Trial): Problem {
    const { protocol, params } = programOf(trial.cell.params);
    const { source = '' } = protocol.formulas.find((it) => it.path.join() === path.join()) ?? {};
    const place = placed.get(trial.cell.id)?.locate(params.has(source) ? [source] : path);
    return { path: place, message: inTrial(message, trial) };
  }

  function warn(problem: Problem): void {
    if (!warnings.has(String(problem.path))) warnings.set(String(problem.path), problem);
  }

  async function spent(steps: number): Promise<void> {
    used += steps;
    if (used - lastPause < STEPS_BETWEEN_PAUSES) return;
    lastPause = used;
    await setImmediate();
  }

  async function run(trial: Trial, allowance: number): Promise<number | undefined> {
    const watcher: Watcher = {
      spent,
      notice(message, path) {
        if (trial.manner === 'varied') warn({ path, message: inTrial(message, trial) });
      },
      acted(role, step) {
        asked.roles.add(role);
        asked.steps.add(step.replace(/#\d+$/, ''));
      },
    };

    try {
      return await rehearseEpisode(trial, allowance, watcher);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const problems = error.problems.map((problem) => blamed(problem, trial));

      // It may never happen that every agent replies at a bound, so that alone stops no sweep.
      const isExtreme = trial.manner === 'lowest' || trial.manner === 'highest';
      if (!isExtreme || error.fault instanceof LimitFault) throw new InputError(problems);
      problems.forEach(warn);
      return undefined;
    }
  }

  return { run, warn, spent, asked, used: () => used, warnings: () => [...warnings.values()] };
}
