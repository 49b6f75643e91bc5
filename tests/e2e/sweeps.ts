import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { groups, sum } from 'd3-array';
import { validReply } from '../support/model-server.js';
import { writeSweep } from '../support/sweeps.js';
import type { Site } from './site.js';

const ONE_GAME = { seeds: 1, params: { rounds: 3 }, grid: { game: 'pgg', links: 12 } };

export function sweepTests(site: Site) {
  test('run plays a sweep, and export gives the welfare that arithmetic does', async () => {
    const { space, server } = site;
    server.script.chat = () => '{"action": 5}';

    const printed = await space.ok(
      'run',
      await writeSweep(space, 'plain', 'network-games', ONE_GAME),
    );
    expect(printed).toMatch(/^plain is complete: 1 of 1 episode, 12 calls/);
    expect(printed).toMatch(/Next: murmur report plain\n$/);

    // Four agents give 5 each: a payoff of 20 - 5 + 1.6 × 20 / 4 = 23.
    const [row, ...others] = parse<Record<string, string>>(
      await space.ok('export', 'plain', 'welfare'),
      { columns: true },
    );
    expect(others).toEqual([]);
    expect(row).toMatchObject({ game: 'pgg', links: '12', model: 'gpu/small', seed: '1' });
    expect(Number(row.discounted_welfare)).toBeCloseTo(4 * 23 * (1 + 0.95 + 0.95 ** 2), 9);

    const lines = (await space.ok('export', 'plain', 'episodes', '--format', 'jsonl'))
      .trim()
      .split('\n');
    expect(lines.map((line) => JSON.parse(line))).toMatchObject([
      { episode: row.episode, item: null, seed: 1, status: 'completed', calls: 12, invalid: 0 },
    ]);
  });

  test('export --all writes every table, and --prompts what the server got, across pages', async () => {
    const { space, server } = site;
    await site.run('exported', 'network-games', { ...ONE_GAME, seeds: 17 });

    const printed = await space.ok('export', 'exported', '--all', '--prompts', '--format', 'jsonl');
    const fileOf = (table: string) => join('exports/exported', `${table}.jsonl`);
    expect(printed.split('\n')).toEqual(
      expect.arrayContaining(['actions', 'calls', 'episodes', 'summary', 'welfare'].map(fileOf)),
    );

    const lines = (await readFile(join(space.folder, fileOf('calls')), 'utf8')).trim().split('\n');
    const sent = server.asked.map(({ messages }) => JSON.stringify(messages));
    expect(sent).toHaveLength(17 * 12);
    expect(lines.map((line) => JSON.parse(line).messages).sort()).toEqual(sent.sort());
  });

  test('show gives back every prompt exactly as the server got it', async () => {
    const { space, server } = site;
    server.script.chat = (asked) => `\u001b]0;title\u0007🙂 ${validReply(asked, asked.seed)}`;
    await site.run('shown', 'network-games', { ...ONE_GAME, limits: { unusable: 1 } });
    const [{ episode }] = await space.table('shown', 'episodes');

    const { prompts } = JSON.parse(
      await space.ok('show', 'shown', `${episode}`, '--prompts', '--json'),
    );
    const sent = new Map(server.asked.map(({ seed, messages }) => [seed, messages]));
    expect(prompts).toHaveLength(server.asked.length);
    for (const { seed, request } of prompts) expect(request.messages).toEqual(sent.get(seed));

    const readable = await space.ok('show', 'shown', `${episode}`, '--prompts');
    expect(readable).toContain('Round 3. What is your action?');
    expect(readable).not.toContain('\u001b');
  });

  test('events have one action each, and no gap in position or in any seq', async () => {
    await site.run('logged', 'network-games');
    const events = (await site.space.ok('events', 'logged'))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));

    expect(events.map(({ position }) => position)).toEqual(events.map((_, at) => at + 1));
    for (const [, own] of groups(events, ({ subject }) => subject)) {
      expect(own.map(({ seq }) => seq)).toEqual(own.map((_, at) => at + 1));
    }
    expect(events.filter(({ type }) => type === 'murmur.agent.acted.v1')).toHaveLength(8 * 5 * 4);
  });

  test('a call that episodes share is asked, and counted as spend, once', async () => {
    const { space, server } = site;
    const { totals, spend } = await site.run('shared', 'network-games');
    const calls = await space.table('shared', 'calls');
    const distinct = [...new Map(calls.map((row) => [row.call, row])).values()];

    expect(calls).toHaveLength(160);
    expect(server.repeats()).toBe(0);
    expect(server.counts.calls).toBeLessThanOrEqual(160 - 4 * 2 * 2);
    expect(totals.calls).toBe(server.counts.calls);
    expect(spend[0].cost).toBeCloseTo(
      sum(distinct, (row) => 2e-6 * Number(row.input_tokens) + 1e-5 * Number(row.output_tokens)),
      12,
    );
  });

  test('an unreadable reply is asked for once more, and then recorded as invalid', async () => {
    const { space, server } = site;
    server.script.chat = ({ messages }) => {
      const prompt = messages.map(({ content }) => content).join('\n');
      if (prompt.includes('You are agent 0.')) return '{"action": 21}';
      const isFirstTry = !prompt.includes('That reply had no');
      return prompt.includes('You are agent 1.') && isFirstTry
        ? 'Perhaps 3 or 4.'
        : '{"action": 5}';
    };
    await site.run('mumbled', 'network-games', ONE_GAME);

    expect(await space.table('mumbled', 'episodes')).toMatchObject([{ calls: 12 + 6, invalid: 3 }]);
    const actions = await space.table('mumbled', 'actions');
    expect(actions.filter(({ valid }) => !valid).map(({ agent }) => agent)).toEqual([0, 0, 0]);
    expect(actions.filter(({ agent }) => agent === 1).map(({ action }) => Number(action))).toEqual([
      5, 5, 5,
    ]);
  });

  test('the same file again asks nothing; more seeds and a new axis ask only for what is new', async () => {
    const { space, server } = site;
    await site.run('grown', 'network-games', ONE_GAME);
    const first = await space.table('grown', 'actions');

    expect((await site.run('grown', 'network-games', ONE_GAME)).state).toBe('complete');
    expect(server.counts.calls).toBe(12);

    const grid = { summary: ['none', 'all'], ...ONE_GAME.grid };
    const { episodes } = await site.run('grown', 'network-games', { ...ONE_GAME, seeds: 2, grid });
    expect(episodes).toMatchObject({ total: 4, completed: 4 });
    expect(server.repeats()).toBe(0);
    expect(await space.table('grown', 'actions')).toEqual(expect.arrayContaining(first));
  });

  test('any other change under the same name is refused, naming the difference', async () => {
    const { space, server } = site;
    await site.run('fixed', 'network-games', ONE_GAME);

    const file = await writeSweep(space, 'fixed', 'network-games', {
      ...ONE_GAME,
      params: { rounds: 4 },
    });
    const { code, stderr } = await space.cli('run', file);
    expect(stderr).toMatch(
      /^fixed\.yaml:6: params\.rounds: .*rounds 3 \(now 4\).*reuse: \[fixed\]/,
    );
    expect(code).toBe(2);

    const { name } = JSON.parse(await space.ok('run', file, '--model', 'llama/large', '--json'));
    expect(name).toMatch(/^fixed-llama-large-/);
    expect(server.asked.filter(({ api }) => api === 'ollama')).toHaveLength(16);
  });

  test('a model that its server lacks is refused before anything is stored', async () => {
    const { space, server } = site;
    const file = await writeSweep(space, 'absent', 'network-games', {
      params: { model: 'gpu/smal' },
    });

    const { code, stderr } = await space.cli('run', file);
    expect(stderr).toMatch(
      /^absent\.yaml:4: params\.model: .* no model "smal"; did you mean "small"\?\n$/,
    );
    expect(code).toBe(2);
    expect(server.counts.calls).toBe(0);
    await expect(space.status('absent')).rejects.toThrow('there is no sweep "absent"');
  });

  test('a sweep that is large enough to be analysed on a thread gives the means of its rows', async () => {
    const { space } = site;
    const params = { model: 'baseline/random', agents: 2, rounds: 1 };
    await site.run('large', 'network-games', { seeds: 200, params, grid: { game: 'pgg' } });

    const rows = await space.table('large', 'welfare');
    const [cell] = await space.table('large', 'cells');
    expect(cell.n).toBe(200);
    expect(cell.mean).toBeCloseTo(sum(rows, (row) => Number(row.discounted_welfare)) / 200, 9);

    await expect(space.table('large', 'cells', { nonsense: 1 })).rejects.toMatchObject({
      name: 'InputError',
    });
  });

  test('the report says so when a model changed midway', async () => {
    const { space, server } = site;
    server.script.served = () => (server.counts.calls > 4 ? 'small-june' : 'small-may');

    expect((await site.run('drifted', 'network-games', ONE_GAME)).state).toBe('paused');
    const { warnings } = await site.run('drifted', 'network-games', ONE_GAME);
    expect(warnings).toEqual([
      expect.stringMatching(/small-june \(8 calls\) and as small-may \(4 calls\)/),
    ]);

    await space.ok('report', 'drifted', '--out', 'paper');
    const page = await readFile(join(space.folder, 'paper/report.html'), 'utf8');
    expect(page).toContain('changed during the sweep');
    expect(page).toContain('You are agent 0.');
    expect(page).not.toContain('NaN');
  });
}
