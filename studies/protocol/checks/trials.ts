import { setImmediate } from 'node:timers/promises';
import { labelCells } from '../../../core/cells/cell-labels.js';
import type { Cell } from '../../../core/cells/cell.js';
import { episodeOf } from '../../../core/episode/episode.js';
import { InputError, type Problem } from '../../../core/input/errors.js';
import type { DataRow } from '../../../core/items/read-rows.js';
import type { CheckedDesign } from '../../../core/study/rules.js';
import { DoubtFault, LimitFault } from '../language/fault.js';
import type { Meter } from '../language/meter.js';
import { programOf, type Params } from '../params.js';
import { meterFor } from '../playing/cell-meter.js';
import { playRound } from '../playing/round.js';
import { Refusal } from '../refusal.js';
import { initial } from '../state.js';
import { foreseenLimit, refuseGrowth, type Snapshot } from './growth.js';
import { madeUp, MANNERS, type Manner } from './made-up.js';

export type Design = CheckedDesign<Params, DataRow | null>;

export interface Trial {
  cell: Cell<Params>;
  item: DataRow | null;
  seed: number;
  manner: Manner;
  /** It plays enough rounds to tell how they grow, whatever its allowance, and warns of a limit ahead. */
  foresees?: boolean;
}

const STEPS_PER_ROUND = 100;
const STEPS_BETWEEN_PAUSES = 50_000;
/** In the first round nobody has heard anything, so growth shows from this one to the next. */
const FIRST_USUAL_ROUND = 2;

/** Runs the trials of one sweep, and gathers what they show. */
export interface Trials {
  /** Returns the round after which the allowance ended it, if it did. Throws an InputError. */
  run(trial: Trial, allowance: number): Promise<number | undefined>;
  /** Only the first about each place is kept. */
  warn(problem: Problem): void;
  warnings(): Problem[];
  /** Counts the work, and lets other work of the process run. */
  spent(steps: number): Promise<void>;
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

  /** Plays an episode on made-up replies, for as long as `allowance` lasts. Throws a Refusal. */
  async function rehearse(trial: Trial, allowance: number): Promise<number | undefined> {
    const { cell, item, seed, manner, foresees } = trial;
    const episode = episodeOf(cell, item, seed);
    const consult = madeUp(manner, episode.random('rehearsal', manner, cell.id));
    const changes = { params: [], variables: {}, forget: [] };
    let state = initial(episode);
    let steps = 0;
    let half: Snapshot | undefined;
    const firstCompared = foresees ? FIRST_USUAL_ROUND : 1;

    const usual = meterFor(cell.params, item);
    const notice: Meter['notice'] = (message, path) => {
      if (manner === 'varied') warn({ path, message: inTrial(message, trial) });
    };

    for (let round = 1; ; round++) {
      const meter = { ...usual, steps: STEPS_PER_ROUND, peaks: {}, notice };
      const playing = playRound(state, { round, episode, changes }, consult, meter);
      const played = await playing.finally(() => spent(meter.steps));
      for (const { role, step } of played.facts.filter((fact) => fact.type === 'agent.acted')) {
        asked.roles.add(role);
        asked.steps.add(step.replace(/#\d+$/, ''));
      }

      const now = { round, state: played.state, meter, added: played.state.size - state.size };
      state = played.state;
      steps += meter.steps;
      if (state.done) return undefined;
      if (!half || round <= firstCompared || steps <= allowance / 2) half = now;
      if (steps <= allowance || (foresees && half === now)) continue;

      if (half !== now && manner !== 'longest') refuseGrowth(half, now);
      const ahead = foresees && foreseenLimit(half, now);
      if (ahead) warn(blamed(ahead, trial));
      return round;
    }
  }

  async function run(trial: Trial, allowance: number): Promise<number | undefined> {
    try {
      return await rehearse(trial, allowance);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const problems = error.problems.map((problem) => blamed(problem, trial));

      // It may never happen that every agent replies at a bound, so that alone stops no sweep.
      const isExtreme = trial.manner === 'lowest' || trial.manner === 'highest';
      const isLasting = error.fault instanceof LimitFault || error.fault instanceof DoubtFault;
      // Nor does a limit that only long texts meet.
      if (trial.manner !== 'longest' && (!isExtreme || isLasting)) throw new InputError(problems);
      problems.forEach(warn);
      return undefined;
    }
  }

  return { run, warn, spent, asked, used: () => used, warnings: () => [...warnings.values()] };
}
