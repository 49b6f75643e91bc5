import { cluster } from '../support/cluster.js';
import { longDescribe } from '../support/long.js';
import { followSuite } from './follow-suite.js';

longDescribe('on a cluster', () => {
  followSuite(async (config) => {
    const space = await cluster(config);
    return { space, restartApi: async () => (await space.restart('api')).ready() };
  });
});
