import { inArena, type Run } from './arena.js';
import { embeddedOn, MAIN, RELEASE } from './contenders.js';
import { costsOf, READING } from './costs.js';

const COMMANDS = { ...READING, 'second report': READING.report };

/**
 * Reads a sweep of rule-based agents, which is played many times sooner than a model's and has as many
 * actions. With MURMUR_RELEASE, a built checkout, that release plays it and reads it first.
 */
export function reading(sweep: object): Run {
  return inArena({}, async (arena) => {
    const entrant = await embeddedOn(arena, sweep);
    const run = 'run bench.json --model baseline/imitator --name bench';
    await costsOf(arena, entrant, { run }, RELEASE || MAIN);

    const released = RELEASE ? await costsOf(arena, entrant, COMMANDS, RELEASE) : {};
    const named = Object.entries(released).map(([name, value]) => [`release's ${name}`, value]);
    return { ...Object.fromEntries(named), ...(await costsOf(arena, entrant, COMMANDS)) };
  });
}
