import Sequencer from '@jest/test-sequencer';

const isSlow = ({ path }) => /\.(slow|process|cluster|browser|python|root)\.test\.ts$/.test(path);

/** On a first run Jest orders suites by file size, which leaves a slow one to run alone at the end. */
export default class extends Sequencer {
  async sort(tests) {
    return (await super.sort(tests)).sort((a, b) => isSlow(b) - isSlow(a));
  }
}
