// What a release left on users' disks. record-release.ts makes these files; add to them, never change one.
//   RELEASE.folder.tar.xz    an embedded folder, with finished and half-finished sweeps
//   RELEASE.files.tar.xz     their sweep files, and archives of those that are half-finished
//   RELEASE.cluster.tar.xz   a dump of Postgres and Temporal's data, from a cluster killed in mid-sweep
//   RELEASE.expected.gz      their tables, and what that release asked to resume and extend them
// 0.1.0 has the three studies alone, and its sweep files are those of support/sweeps.ts.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { ForkRequest } from '../../core/fork/request.js';
import type { WrittenScore } from '../../core/score/score.js';
import { runFork } from '../../services/client/run-fork.js';
import { runSweep } from '../../services/client/run-sweep.js';
import { scoreSweep } from '../../services/client/score-sweep.js';
import type { ModelServer } from '../support/model-server.js';
import { ROOT, type Workspace } from '../support/murmur.js';
import { configFor, writeSweep, type StudyName } from '../support/sweeps.js';

export const STORED = join(ROOT, 'tests/e2e/stored');
export const RELEASES = readdirSync(STORED)
  .filter((file) => file.endsWith('.expected.gz'))
  .map((file) => file.replace('.expected.gz', ''));

export const TASK_QUEUE = 'stored';

export function expectedOf(release: string) {
  return JSON.parse(gunzipSync(readFileSync(join(STORED, `${release}.expected.gz`))).toString());
}

/** With `deep/`, an endpoint that has these settings. */
export function storedConfig(server: ModelServer, deep: object = {}) {
  const { endpoints } = configFor(server);
  return { endpoints: { ...endpoints, deep: { ...endpoints.gpu, ...deep } } };
}

/** A digest of each body that the server was sent. */
export function requestsTo(server: ModelServer) {
  return server.asked.map(({ key }) => key.slice(0, 12)).sort();
}

export async function play(space: Workspace, name: string, study: StudyName, changes = {}) {
  const file = await writeSweep(space, name, study, changes);
  return space.withApi((api) => runSweep(api, join(space.folder, file)));
}

/** One command of a user's, on the sweep of this name. */
export type Step = { sweep: string } & (
  { file: string } | { fork: ForkRequest } | { score: WrittenScore }
);

export function take(space: Workspace, step: Step) {
  return space.withApi((api) => {
    if ('fork' in step) return runFork(api, step.sweep, step.fork);
    if ('score' in step) return scoreSweep(api, step.sweep, step.score);
    return runSweep(api, join(space.folder, step.file), { name: step.sweep });
  });
}
