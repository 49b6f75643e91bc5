import { group, groups, range, sum } from 'd3-array';
import { measureFlaws } from '../../analysis/measures.js';
import { withPrimary } from '../../analysis/primary.js';
import { planLooks } from '../../analysis/stopping.js';
import { tokensPerCall } from '../../core/calls/cache-forecast.js';
import { BASELINE, splitModelName } from '../../core/calls/model.js';
import { costOf, tokensBy, totalsOf, type Tokens, type Totals } from '../../core/calls/spend.js';
import { labelCells } from '../../core/cells/cell-labels.js';
import type { PlacedCell } from '../../core/cells/cell.js';
import { usesOfCell } from '../../core/fork/seats.js';
import { InputError, suggest, type Problem } from '../../core/input/errors.js';
import { warningOf } from '../../core/input/placed-warning.js';
import { dataWarnings } from '../../core/items/duplicates.js';
import { fitted } from '../../core/study/fitted.js';
import type { ModelUse } from '../../core/study/rules.js';
import type { Study } from '../../core/study/study.js';
import { EDITION, FIRST_EDITION } from '../../core/sweep/defaults.js';
import {
  episodeCount,
  resolveSweep,
  type Design,
  type ResolvedSweep,
} from '../../core/sweep/design.js';
import type { Limits, Submission } from '../../core/sweep/file.js';
import { previewPrompts } from '../../core/sweep/preview.js';
import type { StopPlan } from '../../core/sweep/stop.js';
import type { Plan, PlanOptions } from '../../core/views/plan.js';
import type { Context, Setup } from '../context.js';
import { editionOf, reuseWarnings } from './edition.js';
import { refusalWarnings } from './extension.js';
import { foreseenBy, foreseenWarnings } from './foreseen.js';
import { estimateReuse, type ReuseEstimate } from './reuse-estimate.js';
import { modelSettings, unsendable, type ModelSetting } from './unsendable.js';

/** One model's part in a whole sweep. */
export interface ModelNeed extends Tokens {
  model: string;
  kind: ModelUse['kind'];
  calls: number;
  /** Where the sweep file first names it. */
  path: Problem['path'];
  /** Each of the ways in which a chat model is set. */
  settings: ModelSetting[];
}

export function needsOf(
  study: Study,
  design: Design & { cells: Partial<Pick<PlacedCell, 'locate'>>[] },
): ModelNeed[] {
  const needs = new Map<string, ModelNeed>();
  const { length: seeds } = design.seeds;
  const settings = group(modelSettings(design.cells), ({ model }) => model.name);

  for (const [at, cell] of design.cells.entries()) {
    for (const item of design.items.length > 0 ? design.items : [null]) {
      for (const use of usesOfCell(study, cell, item, design.seeds)) {
        const { model, kind, param } = use;
        const need = needs.get(`${kind} ${model}`) ?? {
          model,
          kind,
          calls: 0,
          ...tokensBy(() => 0),
          path: design.cells[at]?.locate?.(param.split('.')),
          settings: settings.get(model) ?? [],
        };
        const calls = seeds * use.calls;
        const each = tokensPerCall(use);
        const tokens = tokensBy((key) => need[key] + calls * each[key]);
        needs.set(`${kind} ${model}`, { ...need, calls: need.calls + calls, ...tokens });
      }
    }
  }
  return [...needs.values()];
}

/** Refuses models that have no endpoint, settings that cannot be sent, and a limit on cost that no price lets Murmur hold. */
export function checkNeeds({ endpoints }: Setup, needs: ModelNeed[], limits: Limits): void {
  const problems = needs
    .filter(({ calls }) => calls > 0)
    .flatMap(({ path, ...need }): Problem[] => {
      const { endpoint } = splitModelName(need.model);

      if (endpoint === BASELINE) {
        return [
          { path, message: `this study has no rule-based agent "${need.model}"; name a model` },
        ];
      }
      const config = endpoints.get(endpoint);
      if (!config) {
        const cure = suggest(endpoint, [...endpoints.keys(), BASELINE]);
        return [
          { path, message: `there is no endpoint "${endpoint}" (murmur.yaml adds more); ${cure}` },
        ];
      }
      if (limits.cost !== undefined && costOf(endpoints, need) === null) {
        const message = `${need.model} has no price; add it under endpoints.${endpoint}.prices in murmur.yaml`;
        return [{ path: ['limits', 'cost'], message }];
      }
      return need.settings.flatMap((setting) => unsendable(setting, config));
    });

  if (problems.length > 0) throw new InputError(problems);
}

export interface CheckedSweep {
  sweep: ResolvedSweep;
  needs: ModelNeed[];
  doubts: Problem[];
  /** On the plan's own figures, and so of no account in the sweep. */
  remarks?: string[] | undefined;
  stop?: StopPlan | undefined;
}

/** Checks a sweep file as far as that needs no database and no model. */
export async function checkSweep(
  setup: Setup,
  submission: Submission,
  edition?: number,
): Promise<CheckedSweep> {
  const written = resolveSweep(setup.studies, submission, edition);
  const { note, remarks } = (await written.study.code?.rehearse(written)) ?? {};
  const sweep = withPrimary({ ...written, note, study: fitted(written.study, note ? [note] : []) });
  const [flaw] = measureFlaws(sweep.study, sweep.cells);
  if (flaw) throw new InputError(`${sweep.study.name}: ${flaw}`);

  const stop = planLooks(sweep);
  const doubts = (await sweep.study.check?.(sweep)) ?? [];
  const needs = needsOf(sweep.study, sweep);
  checkNeeds(setup, needs, sweep.limits);
  return { sweep, needs, doubts, remarks, stop };
}

/** Whether a file makes no sweep under today's defaults, but does under earlier ones. */
export async function fitsEarlierEdition(
  { studies }: Setup,
  submission: Submission,
): Promise<boolean> {
  async function fits(edition: number): Promise<boolean> {
    try {
      const sweep = withPrimary(resolveSweep(studies, submission, edition));
      await sweep.study.check?.(sweep);
      return true;
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  }

  const earlier = await Promise.all(range(FIRST_EDITION, EDITION).map(fits));
  return earlier.includes(true) && !(await fits(EDITION));
}

/** The plan of a file as that of a new sweep, without the log. So `reuse` is not counted. */
export async function planSweep(setup: Setup, submission: Submission & PlanOptions): Promise<Plan> {
  return planChecked(setup, await checkSweep(setup, submission), submission);
}

/** The plan of a file under the defaults of its stored sweep, less what `reuse` saves. */
export async function planWithLog(
  context: Context,
  submission: Submission & PlanOptions,
): Promise<Plan> {
  const edition = await editionOf(context, submission.sweep.name);
  const checked = await checkSweep(context, submission, edition);
  const { sweep } = checked;

  const reuse = sweep.reuse.length > 0 ? await estimateReuse(context, sweep) : undefined;
  const plan = await planChecked(context, checked, submission, reuse);
  const foreseen = foreseenWarnings(await foreseenBy(context, sweep));
  return {
    ...plan,
    warnings: [
      ...(await refusalWarnings(context, sweep)),
      ...plan.warnings,
      ...(await reuseWarnings(context, sweep)),
      ...foreseen,
    ],
  };
}

/** One for each limit that the sweep may reach before it is complete. */
export function limitWarnings(limits: Limits, totals: Totals): string[] {
  return (['calls', 'tokens', 'cost'] as const).flatMap((kind) => {
    const [limit = Infinity, needed] = [limits[kind], totals[kind] ?? 0];
    if (needed <= limit) return [];

    const [most, planned] = [limit, needed].map((amount) => amount.toLocaleString('en-US'));
    const count = `${kind === 'calls' ? 'up to' : 'about'} ${planned}`;
    const message = `is ${most}, and the plan comes to ${count}, so it may pause about ${Math.floor((100 * limit) / needed)}% of the way through; raise it to finish in one go`;
    return [warningOf({ path: ['limits', kind], message })];
  });
}

export async function planChecked(
  setup: Setup,
  { sweep, needs, doubts, remarks = [], stop }: CheckedSweep,
  options: PlanOptions,
  reuse?: ReuseEstimate,
): Promise<Plan> {
  const models = groups(needs, (need) => need.model).map(([model, uses]) => {
    const paid = (key: 'calls' | keyof Tokens): number =>
      Math.round((1 - (reuse?.saved.get(model) ?? 0)) * sum(uses, (use) => use[key]));
    const usage = { model, calls: paid('calls'), ...tokensBy(paid) };
    return { ...usage, cost: costOf(setup.endpoints, usage) };
  });
  const saved = sum(needs, ({ calls }) => calls) - sum(models, ({ calls }) => calls);

  const [first] = sweep.items;
  return {
    name: sweep.name,
    study: sweep.study.name,
    axes: labelCells(sweep.cells).axes,
    primary: sweep.primary,
    stop,
    cells: sweep.cells.length,
    items: sweep.items.length,
    seeds: sweep.seeds.length,
    episodes: episodeCount(sweep),
    ...totalsOf(models),
    models,
    ...(reuse?.episodes && {
      reused: {
        calls: saved,
        episodes: reuse.episodes,
        ...(reuse.reasons.length > 0 && { reasons: reuse.reasons }),
      },
    }),
    ...(options.prompts && { prompts: await previewPrompts(sweep) }),
    first_item: first ? (sweep.study.showItem?.(first) ?? { ...first }) : null,
    warnings: [
      ...dataWarnings(sweep.study, sweep.items),
      ...doubts.map(warningOf),
      ...remarks,
      ...limitWarnings(sweep.limits, totalsOf(models)),
    ],
  };
}
