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

/** What has to hold embedded and on a cluster alike. `above` groups what lies above the engine. */
export function bothModes(site: Site, above: typeof describe | typeof describe.skip = describe) {
  describe('sweeps', () => sweepTests(site));
  describe('operators', () => operatorTests(site));
  above('replies of no use', () => unusableReplyTests(site));
  above('studies', () => studyTests(site));
  above('reports', () => reportTests(site));
  above('power and stopping', () => stoppingTests(site));
  above('scores', () => scoreTests(site));
  above('forks', () => forkTests(site));
  above('archives of earlier releases', () => storedArchiveTests(site));
}
