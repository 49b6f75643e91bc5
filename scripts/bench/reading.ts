import { inArena, type Arena } from './arena.js';
import { command } from './command.js';
import { embeddedOn, MAIN, RELEASE, type Entrant } from './contenders.js';
import type { Figures } from './play.js';

const COMMANDS = {
  export: ['export', 'bench', 'actions', '--out', 'actions.csv'],
  report: ['report', 'bench'],
  'second report': ['report', 'bench'],
};

async function timesOf(
  arena: Arena,
  { env }: Entrant,
  main: string,
  whose: string,
): Promise<Figures> {
  // A version's first command migrates the folder.
  await command(arena, env, ['status', 'bench'], main);

  const figures: Figures = {};
  for (const [name, args] of Object.entries(COMMANDS))
    figures[`${whose}${name} s`] = (await command(arena, env, args, main)).seconds;
  return figures;
}

/**
 * Reads a sweep of rule-based agents, which is played many times sooner than a model's and has as many
 * actions. With MURMUR_RELEASE, a built checkout, that release plays it and reads it first.
 */
export function reading(sweep: () => Promise<object>): () => Promise<Figures> {
  return () =>
    inArena({}, async (arena) => {
      const entrant = await embeddedOn(arena, await sweep());
      const play = ['run', 'bench.json', '--model', 'baseline/imitator', '--name', 'bench'];
      await command(arena, entrant.env, play, RELEASE || MAIN);

      return {
        ...(RELEASE && (await timesOf(arena, entrant, RELEASE, "release's "))),
        ...(await timesOf(arena, entrant, MAIN, '')),
      };
    });
}
