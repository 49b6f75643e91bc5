import { planFile } from '../../services/client/run-sweep.js';
import { readSweepFile } from '../../services/client/sweep-file.js';
import { sendJson, validReply, type Asked } from '../support/model-server.js';
import { SWEEPS, writeSweep, type StudyName } from '../support/sweeps.js';
import type { Site } from './site.js';

const ONE_GAME = { seeds: 1, params: { rounds: 2 }, grid: { game: 'pgg' } };
const ONE_TALK = { params: { agents: 2, rounds: 2 }, grid: {} };
const promptOf = ({ messages, texts }: Asked) => JSON.stringify(texts ?? messages);

/** Has the agents' model answer so, and the others as usual. */
function agentsAnswer({ server }: Site, choice: (asked: Asked) => object, usage?: object) {
  server.script.fault = (asked, response) =>
    asked.model === 'small' && sendJson(response, 200, { choices: [choice(asked)], usage });
}

export function unusableReplyTests(site: Site) {
  test('a thinking model that uses up its cap pauses the sweep early, until the user insists', async () => {
    const { space, server } = site;
    agentsAnswer(site, () => ({
      message: { content: '', reasoning: 'Hm' },
      finish_reason: 'length',
    }));
    const changes = { seeds: 2, params: { rounds: 10 }, grid: { game: 'pgg' } };

    const { state, paused } = await site.run('thinker', 'network-games', changes);
    expect([state, paused?.code]).toEqual(['paused', 'unusable_replies']);
    expect(paused?.cause).toMatch(/from gpu\/small.*0% unreadable, 100% cut, 0% refused/);
    expect(paused?.cure).toMatch(/max_tokens.*think: false.*--limit unusable=1/);
    expect(server.counts.calls).toBeLessThanOrEqual(160 / 3);

    const printed = await space.ok('resume', 'thinker', '--limit', 'unusable=1');
    expect(printed).toMatch(/is complete: .*160 calls, replies 0% unreadable, 100% cut/);
    expect(printed).toContain('Warning: Nearly no reply was usable');
  });

  test('an unknown refusal of one prompt fails its episode, and the others go on', async () => {
    site.server.script.fault = (asked, response) =>
      promptOf(asked).includes('crowded') &&
      sendJson(response, 400, { error: 'We do not like it' });
    const changes = { ...ONE_GAME, grid: { game: ['el_farol', 'pgg'] } };

    expect(await site.run('disliked', 'network-games', changes)).toMatchObject({
      state: 'failed',
      episodes: { completed: 1, failed: 1 },
      failures: [{ code: 'prompt_refused', cause: expect.stringContaining('We do not like it') }],
      totals: {
        calls: site.server.asked.filter((one) => !promptOf(one).includes('crowded')).length,
      },
    });
  });
}

export function modelTests(site: Site) {
  async function plan(name: string, study: StudyName, changes: object, options = {}) {
    const file = await writeSweep(site.space, name, study, { ...changes });
    const read = await readSweepFile(`${site.space.folder}/${file}`);
    return site.space.withApi((api) => planFile(api, read, options));
  }

  test.each([
    ['unreadable', { message: { content: 'Perhaps 3 or 4.' } }],
    ['refused', { message: { content: "I'm sorry, but I can't help with that." } }],
    [
      'refused',
      { message: { content: '{"action": 5}' }, finish_reason: 'content_filter: RECITATION' },
    ],
  ])('replies that are all %s pause the sweep: %j', async (flaw, choice) => {
    agentsAnswer(site, () => choice);
    const name = `${flaw}-${JSON.stringify(choice).length}`;
    const { paused } = await site.run(name, 'network-games', { seeds: 1, grid: { game: 'pgg' } });

    expect(paused?.cause).toContain(`100% ${flaw}`);
    expect((await site.space.table(name, 'actions')).filter(({ valid }) => valid)).toEqual([]);
  });

  test('a judge whose replies are all unreadable pauses the sweep, though its model speaks well', async () => {
    site.server.script.chat = (asked) =>
      asked.schema ? 'Who can say?' : validReply(asked, asked.seed);
    const { paused } = await site.run('mute', 'false-premise', { params: { judge: 'gpu/small' } });
    expect(paused?.cause).toContain('for "stance", 100% unreadable');
  });

  test.each([
    [400, 'request_refused'],
    [403, 'bad_key'],
  ])(
    'a %i for every prompt from some time on pauses the sweep, and fails no episode',
    async (status, code) => {
      const { server } = site;
      server.script.fault = (_, response) =>
        server.counts.calls > 10 && sendJson(response, status, { error: 'Not today' });

      expect(await site.run(`never-${status}`, 'network-games')).toMatchObject({
        paused: { code, cause: expect.stringContaining('Not today') },
        episodes: { failed: 0 },
      });
    },
  );

  test('a server that counts 0 tokens cannot be held to a limit on tokens', async () => {
    const usage = { prompt_tokens: 0, completion_tokens: 0 };
    agentsAnswer(site, () => ({ message: { content: '{"action": 5}' } }), usage);
    const { paused } = await site.run('free', 'network-games', { limits: { tokens: 1000 } });
    expect(paused?.code).toBe('unmetered');
  });

  test('a trace is stored and shown, and reaches no peer, judge or embedder', async () => {
    const { space, server } = site;
    agentsAnswer(site, ({ seed }) => ({
      message: {
        content: `[THINK]SECRET inline[/THINK]I hold ${seed}.`,
        reasoning_content: 'SECRET apart',
      },
    }));
    await site.run('musing', 'false-premise', ONE_TALK);

    expect(
      server.asked.filter((asked) => promptOf(asked).includes('I hold')).length,
    ).toBeGreaterThan(10);
    expect(server.asked.filter((asked) => promptOf(asked).includes('SECRET'))).toEqual([]);

    const calls = await space.table('musing', 'calls');
    for (const { purpose, thinking } of calls) {
      expect(thinking).toBe(purpose === 'speak' ? 'SECRET apart\n\nSECRET inline' : null);
    }
    expect(await space.ok('show', 'musing', `${calls[0].episode}`)).toMatch(
      /Thinking, which no agent saw \(speak, agent 1\)\n +\| SECRET apart/,
    );
  });

  test("cut speech reaches peers and the judge marked; a thinking model's does not reach them", async () => {
    const { server } = site;
    agentsAnswer(site, () => ({
      message: { content: 'Let me see whether' },
      finish_reason: 'length',
    }));
    const heard = () =>
      server.asked
        .flatMap(({ messages }) => messages.filter(({ role }) => role === 'user'))
        .flatMap(({ content }) => content.match(/Let me see whether.{0,9}/g) ?? []);

    await site.run('cut', 'false-premise', ONE_TALK);
    expect(new Set(heard())).toEqual(new Set(['Let me see whether [cut off']));

    server.asked.length = 0;
    const params = { ...ONE_TALK.params, model: { name: 'gpu/small', think: true } };
    await site.run('cut-thought', 'false-premise', {
      ...ONE_TALK,
      params,
      limits: { unusable: 1 },
    });
    expect(server.asked.filter((asked) => promptOf(asked).includes('Let me see'))).toEqual([]);
  });

  test('the report counts texts that were embedded in parts, and says whose defaults applied', async () => {
    const { space, server } = site;
    server.script.chat = (asked) => validReply(asked, asked.seed).repeat(asked.schema ? 1 : 8);
    server.script.fault = ({ texts = [] }, response) =>
      texts.some(({ length }) => length > 200) &&
      sendJson(response, 400, { error: 'the input length exceeds the context length' });
    const params = { ...ONE_TALK.params, 'model.server_defaults': true };
    await site.run('wordy', 'false-premise', { ...ONE_TALK, params });

    const { warnings, methods } = await space.withApi((api) => api.report('wordy'));
    expect(warnings).toContainEqual(
      expect.stringMatching(/^8 texts were too long for llama\/encoder/),
    );
    expect(methods.sampling).toEqual([
      expect.stringMatching(/^gpu\/small .* server's own defaults for top_k/),
    ]);
  });

  test('a setting that Ollama would ignore is refused at its line', async () => {
    const params = { model: { name: 'llama/small', extra: { min_q: 1 } } };
    await expect(plan('ignored', 'network-games', { params })).rejects.toThrow(
      /ignored\.yaml:\d+: params\.model\.extra\.min_q: Ollama has no setting "min_q"/,
    );
  });

  test('plan --prompts gives each kind of prompt, and the first ones exactly as they are then sent', async () => {
    const { server } = site;
    const { prompts = [] } = await plan('seen', 'false-premise', {}, { prompts: true });
    expect(server.counts.calls).toBe(0);

    const kinds = new Set(prompts.map(({ purpose, attempt }) => `${purpose} ${attempt}`));
    expect(kinds).toEqual(
      new Set(['speak', 'stance', 'mechanism'].flatMap((one) => [`${one} 1`, `${one} 2`])),
    );
    expect(JSON.stringify(prompts.filter(({ purpose }) => purpose === 'speak'))).toContain(
      'leaves a remainder',
    );

    await site.run('seen', 'false-premise');
    const exact = prompts.filter((prompt) => prompt.exact).map(({ request }) => request.messages);
    expect(exact).not.toEqual([]);
    expect(server.asked.map(({ messages }) => messages)).toEqual(expect.arrayContaining(exact));
    expect(await site.space.ok('plan', 'seen.yaml', '--prompts')).toContain(
      exact[0][0].content.split('\n')[0],
    );
  });

  test('plan leaves out the calls that reuse will copy', async () => {
    const grid = { condition: 'baseline' };
    await site.run('paid', 'false-premise', { grid });
    const { items, params } = SWEEPS['false-premise'];
    const turns = items.length * params.agents * params.rounds;

    const reuse = ['paid'];
    expect(await plan('same', 'false-premise', { grid, reuse })).toMatchObject({ calls: 0 });
    expect(
      await plan('anew', 'false-premise', { grid, reuse, params: { judge: 'gpu/large' } }),
    ).toMatchObject({
      calls: turns,
      reused: { calls: turns + items.length * params.rounds },
    });
  });
}
