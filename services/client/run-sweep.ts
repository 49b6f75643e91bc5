import { existsSync } from 'node:fs';
import { splitModelName } from '../../core/calls/model.js';
import { InputError, messageOf, UnavailableError } from '../../core/input/errors.js';
import { placeIn } from '../../core/input/placed-warning.js';
import type { LimitChanges } from '../../core/sweep/file.js';
import type { Plan, PlanOptions } from '../../core/views/plan.js';
import type { Status } from '../../core/views/status.js';
import { sleep } from '../../engine/repeat.js';
import type { FolderLine } from '../embedded/folder.js';
import type { Murmur } from './connect.js';
import { withProgram } from './python-program.js';
import { readSweepFile, type Overrides, type SweepFile } from './sweep-file.js';

const POLL_MS = 250;
/** A forwarded port may take a request and never answer it. */
const SILENCE_MS = 10_000;

export interface Watching {
  onStatus?(status: Status): void;
  /** Ends the watching, with the last status. */
  signal?: AbortSignal | undefined;
}

/** Only the client has the file, so it is here that a warning about a place gets its line. */
export function withLines(plan: Plan, file: SweepFile): Plan {
  const warnings = plan.warnings.map((warning) => {
    const placed = placeIn(warning);
    const isInFile = placed && Object.hasOwn(file.submission.sweep, placed.path[0] ?? '');
    return isInFile ? messageOf(file.blame(new InputError(placed))) : warning;
  });
  return { ...plan, warnings };
}

/** Why a folder cannot give the plan: it is out of reach, or its holder has other endpoints, and so other prices. */
async function obstacleIn(folder: FolderLine): Promise<string | undefined> {
  try {
    await folder.expectEndpoints([...folder.config.endpoints.keys()]);
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

/** Embedded, this makes no database, so a bad file leaves nothing behind. One that exists may bear on the plan. */
export async function planFile(
  murmur: Murmur,
  written: SweepFile,
  options: PlanOptions & { reuse?: false } = {},
): Promise<Plan> {
  const file = await withProgram(murmur, written);
  const { folder } = murmur;
  const request = { ...file.submission, prompts: options.prompts };

  async function plan(): Promise<Plan> {
    if (!folder) return murmur.plan(request);

    const hasLog = existsSync(`${folder.home}/postgres`);
    const looksUp = hasLog && options.reuse !== false;
    const obstacle = looksUp ? await obstacleIn(folder) : undefined;
    if (looksUp && obstacle === undefined) return murmur.plan(request);

    const { fitsEarlierEdition, planSweep } = await import('../../engine/sweeps/plan.js');
    try {
      const asNew = await planSweep(folder.config, request);
      if (obstacle === undefined) return asNew;

      const unread = `This is the plan of a new sweep that reuses nothing, as no stored one was read: ${obstacle}.`;
      return { ...asNew, warnings: [unread, ...asNew.warnings] };
    } catch (error) {
      if (!hasLog || !(await fitsEarlierEdition(folder.config, request))) throw error;
      return murmur.plan(request);
    }
  }

  try {
    return withLines(await plan(), file);
  } catch (error) {
    throw file.blame(error);
  }
}

export async function expectModels(murmur: Murmur, models: { model: string }[]): Promise<void> {
  const endpoints = models.map(({ model }) => splitModelName(model).endpoint);
  await murmur.folder?.expectEndpoints(endpoints);
  await murmur.folder?.expectKeys(endpoints);
}

export async function submitFile(murmur: Murmur, written: SweepFile): Promise<Status> {
  const file = await withProgram(murmur, written);
  // Making a new folder briefly takes 700 MB, which must not come on top of a rehearsal's memory.
  if (murmur.folder && written.python) await murmur.about();
  if (murmur.folder)
    await expectModels(murmur, (await planFile(murmur, file, { reuse: false })).models);

  return murmur.submit(file.submission).catch((error: unknown) => {
    throw file.blame(error);
  });
}

function isUnderWay({ state }: Status): boolean {
  return state === 'running' || state === 'stopped';
}

/** The last status that was heard, without what only held at its moment. */
function stale(status: Status, why: string): Status {
  return { ...status, pace: null, in_flight: { calls: 0, oldest: null }, waiting: [why] };
}

async function isSilent(answer: Promise<unknown>): Promise<boolean> {
  const answered = new AbortController();
  const hear = (): void => answered.abort();
  answer.then(hear, hear);

  await sleep(SILENCE_MS, answered.signal);
  return !answered.signal.aborted;
}

/** Each status of a sweep up to its last. It starts the sweep again if whatever ran it is gone. */
export async function* statusesOf(
  murmur: Murmur,
  started: Status,
  signal: AbortSignal = new AbortController().signal,
): AsyncGenerator<Status> {
  let status = started;
  yield status;

  while (isUnderWay(status)) {
    await sleep(POLL_MS, signal);
    if (signal.aborted) return;

    try {
      const asked = murmur.status(started.name);
      while (await isSilent(asked)) {
        if (signal.aborted) return;
        yield stale(status, 'the API has taken a request, and does not answer it');
      }
      status = await asked;
      if (status.created !== started.created)
        throw new InputError(`sweep "${started.name}" was removed`);
      if (status.state === 'stopped' && status.waiting.length === 0)
        status = await resume(murmur, status);
    } catch (error) {
      if (!(error instanceof UnavailableError)) throw error;
      status = stale(status, error.message);
    }
    yield status;
  }
}

/** Follows a sweep until it is complete, failed or paused. */
export async function watchSweep(
  murmur: Murmur,
  status: Status,
  watching: Watching = {},
): Promise<Status> {
  for await (status of statusesOf(murmur, status, watching.signal)) {
    if (isUnderWay(status)) watching.onStatus?.(status);
  }
  return status;
}

export async function resume(
  murmur: Murmur,
  status: Status,
  limits?: LimitChanges,
): Promise<Status> {
  await expectModels(murmur, status.spend);
  // The model whose key was refused may never have replied, and so be missing from the spend.
  if (status.paused?.code === 'bad_key') await murmur.folder?.expectKeys();
  return murmur.resume(status.name, limits);
}

/** Starts or resumes a sweep file, as `murmur run` does, and resolves with how it ended. */
export async function runSweep(
  murmur: Murmur,
  path: string,
  options: Overrides & Watching = {},
): Promise<Status> {
  return watchSweep(murmur, await submitFile(murmur, await readSweepFile(path, options)), options);
}
