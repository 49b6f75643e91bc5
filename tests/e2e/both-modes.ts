import { forkTests } from './forks.js';
import { measureTests } from './measures.js';
import { unusableReplyTests } from './models.js';
import { operatorTests } from './operators.js';
import { reportTests } from './reports.js';
import { scoreTests } from './scores.js';
import { stoppingTests } from './stopping.js';
import { storedArchiveTests } from './stored-archives.js';
import type { Site } from './site.js';
import { studyTests } from './studies.js';
import { sweepTests } from './sweeps.js';

/** What has to hold embedded and on a cluster alike. */
export function bothModes(site: Site) {
  describe('sweeps', () => sweepTests(site));
  describe('operators', () => operatorTests(site));
  describe('replies of no use', () => unusableReplyTests(site));
  describe('studies', () => studyTests(site));
  describe('reports', () => reportTests(site));
  describe('power and stopping', () => stoppingTests(site));
  describe('scores', () => scoreTests(site));
  describe('measures after the run', () => measureTests(site));
  describe('forks', () => forkTests(site));
  describe('archives of earlier releases', () => storedArchiveTests(site));
}
