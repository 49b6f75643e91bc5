import { readFileSync } from 'node:fs';
import { jest } from '@jest/globals';
import { parse } from 'yaml';
import { analyseStudy } from '../../analysis/analyse-study.js';
import { rehearse, rehearsedData } from '../../core/episode/rehearse.js';
import { scenesOf } from '../../core/episode/scenes-of.js';
import * as api from '../../index.js';
import { networkGames } from '../../studies/network-games/study.js';
import { ofType, play } from '../studies/network-games/play.js';

// The package's name resolves to dist/, which may be stale or missing.
jest.unstable_mockModule('murmur-sim', () => api, { virtual: true });

const { minority } = await import('../../examples/plugins/minority-game.js');
const { beautyContest } = await import('../../examples/plugins/beauty-contest.js');

test('the minority game passes its checks', async () => {
  await expect(api.checkGame(minority)).resolves.toBeUndefined();
});

test('the smaller side wins the minority game, and nobody wins a draw', async () => {
  const moves = [
    ['left', 'right', 'right', 'right'],
    ['left', 'left', 'right', 'right'],
  ];
  const { facts } = await play({ game: 'minority' }, moves, { games: networkGames([minority]) });

  expect(ofType(facts, 'agent.acted').map(({ payoff }) => payoff)).toEqual([
    10, 0, 0, 0, 0, 0, 0, 0,
  ]);
});

test('the beauty contest passes its checks on the cells of its sweep file', async () => {
  const { params, grid } = parse(readFileSync('examples/plugins/beauty-contest.yaml', 'utf8'));
  const cells = grid.percent.map((percent) => ({ ...params, percent }));
  const script = ({ seed }) => `{"guess": ${seed % 150}}`;

  await expect(
    api.checkStudy(beautyContest, { cells, seeds: [1, 2], script }),
  ).resolves.toBeUndefined();
});

test('a study with no analyse and no show has a whole report and a replay', async () => {
  const { analyse, records, ...parts } = beautyContest;
  const bare = { ...parts, measures: () => [{ table: 'guesses', column: 'guess' }] };
  const rehearsal = {
    cells: [100, 50].map((percent) => ({ model: 'script/model', percent, rounds: 2 })),
    seeds: [1, 2, 3, 4, 5, 6, 7, 8],
    script: ({ seed, body }) => `{"guess": ${(body.includes('50%') ? 10 : 60) + (seed % 9)}}`,
  };
  await api.checkStudy(bare, rehearsal);
  const played = await rehearse(bare, rehearsal);
  const { findings, tables } = await analyseStudy(bare, rehearsedData(bare, played));

  expect(tables.map(({ name }) => name)).toEqual([
    'summary',
    'main_effects',
    'contrasts',
    'health',
    'detectable',
  ]);
  expect(tables[1].rows[0].difference).toBeCloseTo(-50, 9);
  expect(findings).toEqual([expect.stringMatching(/^With percent=50, guess tended to be lower/)]);

  const scenes = scenesOf(bare, played[0].facts, played[0].episode);
  expect(scenes.map(({ title }) => title)).toEqual(['Round 1', 'Round 2']);
  expect(scenes[1].blocks[0]).toMatchObject({ speaker: 'Agent 0', call: played[0].calls[5].hash });
  expect(scenes[1].blocks[5].values).toMatchObject({ fact: 'agent.guessed', agent: 0 });
});

test('a plugin can ask for a network, and is told when there is none', () => {
  expect(api.wire({ agents: 4, topology: 'regular', links: 8 }, 1).observed).toEqual([
    [1, 3],
    [0, 2],
    [1, 3],
    [0, 2],
  ]);
  expect(() => api.wire({ agents: 4, topology: 'random', links: 13 }, 1)).toThrow('the 12 links');
});
