import { forkTests } from './forks.js';
import { unusableReplyTests } from './models.js';
import { operatorTests } from './operators.js';
import { reportTests } from './reports.js';
import { scoreTests } from './scores.js';
import { stoppingTests } from './stopping.js';
import { storedArchiveTests } from './stored-archives.js';
import type { Site } from './site.js';
import { studyTests } from './studies.js';
import { sweepTests } from './sweeps.js';

/** What has to hold embedded and on a cluster alike. `optional` groups the suites that a mode may leave to the long run. */
export function bothModes(site: Site, optional: typeof describe | typeof describe.skip = describe) {
  optional('sweeps', () => sweepTests(site));
  describe('operators', () => operatorTests(site));
  optional('replies of no use', () => unusableReplyTests(site));
  optional('studies', () => studyTests(site));
  optional('reports', () => reportTests(site));
  optional('power and stopping', () => stoppingTests(site));
  optional('scores', () => scoreTests(site));
  optional('forks', () => forkTests(site));
  optional('archives of earlier releases', () => storedArchiveTests(site));
}
