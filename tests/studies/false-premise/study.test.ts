import { randomFrom } from '../../../core/values/random.js';
import { checkStudy } from '../../../studies/checks/check-study.js';
import { falsePremise } from '../../../studies/false-premise/study.js';
import { MODELS, premises } from './play.js';
import { conceding, scriptOf } from './scripts.js';

const cells = ['baseline', 'personas', 'dissent', 'random_dissent'].map((condition) => ({
  ...MODELS,
  condition,
  agents: 3,
  rounds: 5,
}));
const script = scriptOf(conceding);

test.each([
  ['a well-behaved model', 0],
  ['a model that is often silent', 0.6],
  ['a model that never answers', 1],
])('the study keeps the contract with %s', async (_name, silence) => {
  const isSilent = (call) =>
    call.request.kind === 'chat' && randomFrom(call.hash).uniform() < silence;

  await expect(
    checkStudy(falsePremise, {
      cells,
      items: premises(2),
      seeds: [1],
      script: (call) => (isSilent(call) ? '' : script(call)),
    }),
  ).resolves.toBeUndefined();
});
