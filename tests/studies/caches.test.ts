import { range } from 'd3-array';
import { madeUpReply } from '../../core/calls/kinds.js';
import { rehearse } from '../../core/episode/rehearse.js';
import { scoreQuestionSchema, withScoreDefaults } from '../../core/score/score.js';
import { scoreStudy } from '../../core/score/study.js';
import { withDefaults } from '../../core/sweep/defaults.js';
import { resolveSweep } from '../../core/sweep/design.js';
import { needsOf } from '../../engine/sweeps/plan.js';
import { builtInStudies } from '../../studies/index.js';
import { fileOf } from '../gallery/play.js';
import { validReply } from '../support/model-server.js';
import { premises, SWEEPS } from '../support/sweeps.js';
import { vendor } from '../support/vendor.js';

const named = (name) => builtInStudies().find((study) => study.name === name);
const games = named('network-games');
const script = (call) =>
  call.request.kind === 'chat' ? validReply(call.request, call.seed) : madeUpReply(call);

async function chatsOf(study, params, { edition = 2, item = undefined, reply = script } = {}) {
  const cells = [withDefaults(study, study.params.parse(params), edition)];
  const items = item && [item];
  const [{ calls }] = await rehearse(study, { cells, items, seeds: [1], script: reply });
  return calls.filter(({ request }) => request.kind === 'chat');
}

function billed(calls, least) {
  const { usage, totals } = vendor(least);
  for (const call of calls) usage(call.request, script(call));
  return totals;
}

/** For each call, whether a cache with no least length serves a part of it. */
function hits(calls) {
  const { usage } = vendor(0);
  return calls.map(({ request }) => usage(request, '').prompt_tokens_details.cached_tokens > 0);
}
const misses = (calls) => hits(calls).filter((hit) => !hit).length;
const by = (purpose, calls) => calls.filter(({ speaker }) => speaker.startsWith(purpose));

describe('a game', () => {
  const PAPER = { model: 'gpu/small', game: 'pgg', agents: 10, rounds: 20, links: 40 };

  // The figures of docs/models.md.
  test.each([
    [0, [0.26, 0.41, 1.17]],
    [40, [0.22, 0.29, 0.6]],
    [90, [0.2, 0.23, 0.36]],
  ])(
    'with %d links costs at most %j of what it did, by the least cached length',
    async (links, most) => {
      const before = await chatsOf(games, { ...PAPER, links }, { edition: 1 });
      const now = await chatsOf(games, { ...PAPER, links });

      for (const [at, least] of [256, 512, 1024].entries())
        expect(billed(now, least).bill / billed(before, least).bill).toBeLessThan(most[at] + 0.005);
    },
  );

  test.each([{}, { summary: 'last' }, { manager: 'best' }, { game: 'stag_hunt', placebo: true }])(
    'with %j tells an agent the same words in a conversation, and the actions that stood',
    async (more) => {
      const params = { model: 'gpu/small', agents: 3, rounds: 4, links: 3, ...more };
      const whole = await chatsOf(games, { ...params, conversation: false });
      const reply = (call) => `I have my reasons.\n${script(call)}`;
      const parted = await chatsOf(games, params, { reply });
      const textsOf = (role, { request }) =>
        request.messages.filter((it) => it.role === role).map(({ content }) => content);

      expect(parted.map((call) => textsOf('user', call).join('\n'))).toEqual(
        whole.map(({ request }) => request.messages[0].content),
      );
      const told = textsOf('user', parted.at(-1)).join();
      expect(textsOf('assistant', parted.at(-1)).map((it) => `${JSON.parse(it).action}`)).toEqual(
        told.match(/(?<=Your action was )\w+/g),
      );
    },
  );

  test('misses only in the first round, and so does its manager while the budget runs out', async () => {
    const params = { model: 'gpu/small', agents: 3, rounds: 6, links: 2, manager: 'gpu/large' };
    const reply = (call) =>
      call.speaker.startsWith('manage')
        ? `{"agent": 0, "links": ${call.request.schema.properties.links.maximum}}`
        : script(call);
    const calls = await chatsOf(games, params, { reply });
    const managing = by('manage', calls);

    expect(misses(by('act', calls))).toBe(3);
    // Of 10 links it spends 4 and 4, asks for 4 of the 2 that are left, and is asked again.
    expect(managing.map(({ request }) => request.schema.properties.links.maximum)).toEqual([
      4, 4, 4, 2,
    ]);
    expect(hits(managing.slice(0, 3))).toEqual([false, true, true]);
  });

  test('is planned with about the share of cached tokens that it gets', async () => {
    const params = { ...PAPER, agents: 4, links: 12, rounds: 40 };
    const planned = (edition) => {
      const cells = [{ id: 'a', params: withDefaults(games, games.params.parse(params), edition) }];
      return needsOf(games, { cells, items: [], seeds: [1] })[0];
    };
    const { input, cached, written } = billed(await chatsOf(games, params), 1024);
    const { input_tokens, cached_tokens, cache_write_tokens } = planned(2);

    expect(cached_tokens / input_tokens).toBeCloseTo(cached / input, 1);
    expect(cache_write_tokens / input_tokens).toBeCloseTo(written / input, 1);
    expect(planned(1).cached_tokens).toBe(0);
  });
});

describe('a score of turns', () => {
  const turns = range(5).map((at) => ({ round: at + 1, speaker: 'Agent 0', text: `Word ${at}.` }));
  const asked = { ask: 'Is it rude?', judge: 'gpu/judge', per: 'turn' };
  const under = (edition, more = {}) =>
    withScoreDefaults(scoreQuestionSchema.parse({ ...asked, ...more }), edition);

  test('misses only once, and shows the judge no later turn and no earlier verdict', async () => {
    const calls = await chatsOf(scoreStudy, under(2), { item: { id: 'a', turns } });
    const third = JSON.stringify(calls[2].request.messages);

    expect(hits(calls)).toEqual([false, true, true, true, true]);
    expect(third.match(/Is it rude|Word \d/g)).toEqual([
      'Is it rude',
      'Word 0',
      'Word 1',
      'Word 2',
    ]);
    expect(third).not.toContain('For reason');
  });

  test('is the same question as in the first edition once its defaults are turned off', () => {
    const judge = { name: 'gpu/judge', server_defaults: true };
    expect(under(2, { judge, conversation: false })).toEqual(under(1));
    expect(under(1)).not.toHaveProperty('conversation');
  });
});

test('a false-premise discussion misses once for each agent', async () => {
  const params = { ...SWEEPS['false-premise'].params, condition: 'random_dissent' };
  const calls = await chatsOf(named('false-premise'), params, { item: premises(1)[0] });
  const spoken = calls.filter(({ request }) => request.model === 'gpu/small');

  expect([spoken.length, misses(spoken)]).toEqual([12, 3]);
});

test('a revised answer goes on from the first', async () => {
  const item = { id: 'q', question: 'Which?', options: ['This', 'That'], answer: 'A' };
  const calls = await chatsOf(
    named('reasoning-exchange'),
    { models: ['gpu/a', 'gpu/b'] },
    { item },
  );

  for (const model of ['gpu/a', 'gpu/b'])
    expect(hits(calls.filter(({ request }) => request.model === model))).toEqual([false, true]);
});

describe('a protocol', () => {
  const protocol = (max) => ({
    roles: { trader: { model: 'gpu/small', system: 'You trade. '.repeat(500) } },
    rounds: 6,
    each_round: [
      { ask: 'all', name: 'talk', prompt: 'Speak.', reply: { say: { type: 'text' } } },
      { ask: 'all', name: 'bid', prompt: 'Bid.', reply: { bid: { type: 'integer', min: 0, max } } },
    ],
    measures: { last: 'trader[0].bid' },
  });

  async function played(written) {
    const { submission } = await fileOf('debate');
    const sweep = resolveSweep(builtInStudies(), {
      ...submission,
      sweep: { name: 'a', seeds: 1, protocol: written },
    });
    const calls = await chatsOf(sweep.study, sweep.cells[0].params);
    return [misses(calls), needsOf(sweep.study, sweep)[0].cached_tokens > 0];
  }

  test('misses once for each schema, and is planned as cached only if none changes', async () => {
    expect(await played(protocol(9))).toEqual([2, true]);
    expect(await played(protocol('round'))).toEqual([1 + 6, false]);
  });
});
