import { jest } from '@jest/globals';
import { rehearse, scripted } from '../../../core/episode/rehearse.js';
import { fold, runRound } from '../../../core/episode/round.js';
import { scenesOf } from '../../../core/episode/scenes-of.js';
import { branchEpisode } from '../../../core/fork/branches.js';
import { withForkMarks } from '../../../core/fork/mark-scenes.js';
import { forkedCell } from '../../../core/fork/treat.js';
import { inheritedRounds, type Treatment } from '../../../core/fork/treatment.js';
import * as api from '../../../index.js';
import { networkGames } from '../../../studies/network-games/study.js';

jest.unstable_mockModule('murmur-sim', () => api, { virtual: true });
const { beautyContest } = await import('../../../examples/plugins/beauty-contest.js');

/** Plays a parent, and returns a way to play the round of a fork in one of its branches. */
async function parentOf(study, params, script = () => '') {
  const [played] = await rehearse(study, { cells: [params], seeds: [1], script });
  const parent = { episode: played.episode.id, cell: played.cell.id, item: null, seed: 1 };

  async function branch(
    change: Omit<Treatment, 'sweep' | 'arm'>,
    number = 1,
    preceding?: string[][],
  ) {
    const treatment = { sweep: 'parent', arm: 'treated' as const, ...change };
    const cell = forkedCell(played.cell, treatment);
    const episode = branchEpisode(cell, null, {
      parent: { ...parent, rounds: 0, branches: [], outcome: null, preceding },
      number,
    });
    const kept = inheritedRounds(treatment);
    const end = played.facts.findIndex((fact) => fact.round > kept);
    const past = kept === 0 ? [] : played.facts.slice(0, end);

    const asked: string[] = [];
    const { facts } = await runRound(
      { study, cell, episode, round: treatment.round },
      fold(study, study.initial(episode), past),
      async (call) => call.forced ?? (asked.push(call.hash), scripted(script())),
    );
    return { episode, facts, asked };
  }
  return { ...played, branch };
}

test("a plugin's reply is forced with no help from it, and its other requests are the parent's", async () => {
  const params = { model: 'script/model', rounds: 2 };
  const parent = await parentOf(beautyContest, params, () => '{"guess": 50}');
  const { purpose } = parent.facts.find((fact) => fact.agent === 1);

  const reply = { agent: 1, purpose, text: '{"guess": 7}' };
  const { episode, facts, asked } = await parent.branch({ round: 2, resampled: 3, reply });

  const guesses = facts.filter(({ type }) => type === 'agent.guessed').map(({ guess }) => guess);
  expect(guesses).toEqual([50, 7, 50, 50, 50]);
  expect(asked).toEqual([5, 7, 8, 9].map((at) => parent.calls[at].hash));

  const blocks = withForkMarks(scenesOf(beautyContest, facts, episode), episode)[0].blocks;
  expect(blocks[0]).toMatchObject({ label: 'Fork' });
  expect(blocks.filter(({ tags }) => tags?.[0].text === 'forced reply')).toMatchObject([
    { speaker: 'Agent 1' },
  ]);
});

test("a stored fork that lists no preceding speakers asks its whole round with the parent's seeds", async () => {
  const params = { model: 'script/model', rounds: 1 };
  const parent = await parentOf(beautyContest, params, () => '{"guess": 50}');
  const { purpose } = parent.facts.find((fact) => fact.agent === 1);
  const change = { round: 1, resampled: 2, reply: { agent: 1, purpose, text: '{"guess": 7}' } };
  const areParents = ({ asked }) =>
    asked.map((hash) => parent.calls.some((it) => it.hash === hash));

  expect(areParents(await parent.branch(change, 2))).toEqual([true, true, true, true]);
  const preceding = [[`${purpose}/0`, `${purpose}/1`]];
  expect(areParents(await parent.branch(change, 2, preceding))).toEqual([
    true,
    false,
    false,
    false,
  ]);
});

test('from round 1, branches keep what the game hides, and draw anew alike in both arms', async () => {
  const parent = await parentOf(networkGames(), { game: 'bandit', rounds: 2 });
  const from = { round: 1, resampled: 1 };
  const [first, treated, second] = await Promise.all([
    parent.branch(from, 1),
    parent.branch({ ...from, params: { links: 5 } }, 1),
    parent.branch(from, 2),
  ]);
  const hidden = ({ facts }) => facts.find(({ type }) => type === 'game.started').hidden;
  const payoffs = ({ facts }) =>
    facts.flatMap(({ round, payoff }) => (round === 1 && payoff) || []);

  expect(Object.keys(hidden(parent))).not.toEqual([]);
  expect([first, second].map(hidden)).toEqual([hidden(parent), hidden(parent)]);
  expect(payoffs(treated)).toEqual(payoffs(first));
  expect(new Set([parent, first, second].map((it) => payoffs(it).join())).size).toBe(3);
});
