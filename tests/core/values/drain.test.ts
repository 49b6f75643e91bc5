import { setTimeout } from 'node:timers/promises';
import { drain } from '../../../core/values/drain.js';

test('results keep the order of the list, with no more than so many under way', async () => {
  const delays = [9, 1, 5, 0, 3];
  let [open, most] = [0, 0];

  const results = await drain(delays, 2, async (delay, at) => {
    most = Math.max(most, ++open);
    await setTimeout(delay);
    open--;
    return `${at}:${delay}`;
  });
  expect([results, most, delays]).toEqual([['0:9', '1:1', '2:5', '3:0', '4:3'], 2, []]);
});

test("the error is the first entry's though a later one failed sooner, and no more is begun", async () => {
  const begun = [];
  const failing = drain([20, 0, 0], 2, async (delay, at) => {
    begun.push(at);
    throw new Error(await setTimeout(delay, `entry ${at}`));
  });

  await expect(failing).rejects.toThrow('entry 0');
  expect(begun).toEqual([0, 1]);
});
