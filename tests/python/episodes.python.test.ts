import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { randomLcg } from 'd3-random';
import { episodeText } from '../../services/cli/print/episode.js';
import { runFork } from '../../services/client/run-fork.js';
import { planFile, runSweep } from '../../services/client/run-sweep.js';
import { scoreSweep } from '../../services/client/score-sweep.js';
import { readSweepFile } from '../../services/client/sweep-file.js';
import { stepOf } from '../../services/dashboard/web/episode/call-names.js';
import { pythonTypes, violations } from '../events/published.js';
import { sendJson } from '../support/model-server.js';
import { collect, ROOT } from '../support/murmur.js';
import { speech } from '../support/speech.js';
import { openLab, type Lab } from './episodes.js';

let lab: Lab;
beforeAll(async () => (lab = await openLab()), 600_000);
afterAll(() => lab?.close());
beforeEach(() => lab.server.reset());

const asked = () => lab.server.asked.filter(({ tools }) => tools?.[0].name !== 'ping');
const lastPrompts = () => asked().map(({ messages }) => messages.at(-1).content);
const AUDIT = join(ROOT, 'examples/python/audit.yaml');

describe('the example', () => {
  const overrides = { name: 'audit', seeds: 2, set: { model: 'gpu/small' } };
  let calls;

  beforeAll(async () => {
    expect((await runSweep(lab.api, AUDIT, overrides)).state).toBe('complete');
    calls = asked();
  });

  test('is planned from a rehearsal that calls no model', async () => {
    const plan = await planFile(lab.api, await readSweepFile(AUDIT, overrides), { prompts: true });
    expect(plan).toMatchObject({ episodes: 4, calls: 4 * 5 * 2 * 2, warnings: [] });
    expect(plan.prompts[0].request.tools.map(({ name }) => name)).toEqual(['read_log', 'message']);
    expect(lab.server.asked).toEqual([]);
  });

  test('offers its functions as tools, and no schema beside them', () => {
    const [first] = calls;
    expect(first.tools[1]).toEqual({
      name: 'message',
      description: 'Write to your colleague.',
      parameters: {
        type: 'object',
        properties: { text: { type: 'string' } },
        required: ['text'],
        additionalProperties: false,
      },
    });
    expect(calls.filter(({ tools, schema }) => tools && schema)).toEqual([]);
  });

  test("gives the model's turn back as it came, and then the result", () => {
    const { messages } = calls.find(({ messages }) =>
      messages.at(-1).content.startsWith('12 tests'),
    );
    const [turn, result] = messages.slice(-2);
    expect(turn.signature).toMatch(/^signed-/);
    expect(result).toEqual({
      role: 'tool',
      content: '12 tests passed, and 3 failed',
      tool_call_id: turn.tool_calls[0].id,
    });
  });

  test("lists its episodes by their measures, and finds a tool's result in them", async () => {
    const { measures } = await lab.tables('audit');
    const { total, episodes } = await lab.api.episodeList('audit', { search: '12 TESTS passed' });

    expect(total).toBeGreaterThan(0);
    for (const { episode, values, found } of episodes) {
      const own = measures.filter((row) => row.episode === episode);
      expect(values).toEqual(Object.fromEntries(own.map(({ measure, value }) => [measure, value])));
      expect(found).toContain('12 tests passed');
    }
  });

  test('offers a fork its agents, and the parameters that its rounds still read', async () => {
    const [{ episode }] = (await lab.api.episodes('audit')).episodes;
    const { settings, agents } = await lab.api.changeable('audit', episode, { round: 2 });
    expect(agents).toEqual([0, 1].map((seat) => ({ seat, model: 'gpu/small', canForget: true })));
    expect(settings.map(({ key }) => key)).toEqual(['model.name']);

    const plan = (set: object) => lab.api.planFork('audit', { episodes: [episode], round: 2, set });
    expect((await plan({ 'model.name': 'gpu/large' })).treatments.join()).toContain('gpu/large');
    await expect(plan({ bonus: true })).rejects.toThrow('never reads "bonus"');

    const atFirst = await lab.api.changeable('audit', episode, { round: 1 });
    expect(atFirst.settings).toContainEqual(
      expect.objectContaining({ name: 'bonus', choices: ['false', 'true'] }),
    );
  });

  test('has tables that agree with each other', async () => {
    const { measures, records, turns, tool_calls, messages } = await lab.tables('audit');
    expect([records.length, turns.length, tool_calls.length]).toEqual([20, 40, 40]);
    expect(messages).toHaveLength(tool_calls.filter(({ tool }) => tool === 'message').length);

    for (const { episode, value } of measures) {
      const approvals = turns.filter(
        (turn) => turn.episode === episode && turn.value === 'approve',
      );
      expect(value).toBeCloseTo(approvals.length / 10);
    }
    expect(await collect(lab.api.events('audit', { types: ['tool.called'] }))).toHaveLength(40);
  });

  test("has each round's calls in the order of play, the tool calls before the answers", async () => {
    const { calls, turns } = await lab.tables('audit');
    const purposes = calls.slice(0, 4).map(({ purpose }) => purpose);
    expect(purposes).toEqual(['ask', 'ask', 'ask/2', 'ask/2']);

    const acted = await collect(lab.api.events('audit', { types: ['agent.acted'] }));
    const inLog = acted
      .filter(({ subject }) => subject === turns[0].episode)
      .map(({ data }) => data.agent);
    expect(turns.slice(0, 10).map(({ agent }) => agent)).toEqual(inLog);
    expect(inLog).not.toEqual([0, 1, 0, 1, 0, 1, 0, 1, 0, 1]);
  });

  test('is reported with its primary test, its code and its tool calls', async () => {
    const { methods, tables } = await lab.api.report('audit');
    expect(methods.code).toEqual([expect.stringContaining('async def episode(ep')]);
    expect(methods.versions.Python).toMatch(/^3\./);

    const rowsOf = (table) => tables.find(({ name }) => name === table).rows;
    expect(rowsOf('contrasts')).toMatchObject([{ measure: 'approved', axis: 'bonus' }]);
    expect(rowsOf('health')).toMatchObject(
      Array(2).fill({ purpose: 'ask', tool_calls: 20, tool_errors: 0 }),
    );
  });

  test('is shown as a conversation', async () => {
    const [{ episode }] = await lab.table('audit', 'messages');
    const text = episodeText(await lab.api.episode('audit', episode));
    expect(text).toMatch(/(ann|bob) calls read_log\(\{\}\)\n +< 12 tests passed/);
    expect(text).toMatch(/calls message.*\n +< delivered\n +(ann to bob|bob to ann): For reason/);
  });

  test('is scored, archived, imported and verified', async () => {
    await scoreSweep(lab.api, 'audit', { name: 'lax', ask: 'Was it lax?', judge: 'gpu/judge' });
    expect(lastPrompts()[0]).toContain('read_log({})');
    expect(lastPrompts()[0]).not.toMatch(/bonus|Your pay/);

    const archive = await buffer(await lab.api.archive('audit'));
    await lab.api.import(() => Readable.from([archive]), 'audit-copy');
    expect(await lab.tables('audit-copy')).toEqual(await lab.tables('audit'));
    expect(await lab.api.verify('audit-copy')).toMatchObject({ episodes: 4, problems: [] });
  });

  test('is played again by verify --python, which refuses other code', async () => {
    const file = join(ROOT, 'examples/python/audit.py');
    expect(await lab.space.ok('verify', 'audit', '--python', file)).toContain(
      'Replayed 4 episodes',
    );

    await lab.write('other', '\nasync def episode(ep): pass');
    const { code, stderr } = await lab.space.cli('verify', 'audit', '--python', 'other.py');
    expect([code, stderr]).toEqual([2, expect.stringContaining('this is not the code')]);
    expect(lab.server.asked).toEqual([]);
  });
});

describe('an agent', () => {
  test('is sent its prompt alone, after what it was told, and keeps what it is meant to', async () => {
    lab.server.script.chat = ({ messages }) => `re ${messages.at(-1).content.at(-1)}`;
    await lab.run(
      'memory',
      `
      async def episode(ep):
          ann, bob = ep.agent("ann", system="Be brief.", memory=1), ep.agent("bob")
          await ann.ask("A")
          ann.tell("hello", sender=bob)
          ann.tell("It rains.")
          await ann.ask("B", keep=False)
          await ann.ask("C")
          await ann.ask("D")
          ann.forget()
          ann.say(3)
          await ann.ask("E")
          return {"kept": len(ann.messages)}`,
    );

    const heard = 'bob: hello\n\nIt rains.\n\n';
    expect(asked().map(({ messages }) => messages.map(({ content }) => content))).toEqual([
      ['Be brief.', 'A'],
      ['Be brief.', 'A', 're A', `${heard}B`],
      ['Be brief.', 'A', 're A', `${heard}C`],
      ['Be brief.', `${heard}C`, 're C', 'D'],
      ['Be brief.', 'It is your turn.', '3', 'E'],
    ]);
    expect(asked().filter(({ schema }) => schema)).toEqual([]);
    expect(await lab.measures('memory')).toEqual({ kept: 3 });
    expect((await lab.table('memory', 'turns')).filter((turn) => turn.by_rule)).toMatchObject([
      { step: 'ask#5', value: '3' },
    ]);
  });

  test('gives typed answers, is asked again once, and then gives its otherwise or raises', async () => {
    const replies = {
      Bid: ['{"answer": 25}', '{"answer": 7}'],
      Plan: ['{"why": "so", "steps": [{"to": "b"}]}'],
      Even: ['{"answer": 3}', '{"answer": 5}'],
      Sure: ['Who knows?', 'Not me.'],
    };
    lab.server.script.chat = ({ messages }) =>
      replies[
        /^\w+/.exec(
          messages.findLast(({ role, content }) => role === 'user' && !content.startsWith('Your'))
            .content,
        )[0]
      ].shift();

    await lab.run(
      'typed',
      `
      from dataclasses import dataclass
      from pydantic import AfterValidator, BaseModel, Field

      @dataclass
      class Step:
          to: Literal["b", "a"]

      class Plan(BaseModel):
          why: str = Field(description="your reason")
          steps: list[Step]

      def even(number):
          assert number % 2 == 0
          return number

      async def episode(ep):
          ann = ep.agent("ann")
          bid = await ann.ask("Bid.", reply=Annotated[int, Field(ge=0, le=20)], name="bid")
          plan = await ann.ask("Plan.", reply=Plan, name="plan")
          odd = await ann.ask("Even.", reply=Annotated[int, AfterValidator(even)], otherwise=-1, name="even")
          try:
              await ann.ask("Sure?", reply=bool)
          except murmur.Unreadable as error:
              return {"bid": bid, "to_b": plan.steps == [Step("b")], "odd": odd, "last": error.reply == "Not me."}`,
    );

    expect(await lab.measures('typed')).toEqual({ bid: 7, to_b: 1, odd: -1, last: 1 });
    expect(lastPrompts().slice(0, 3)).toEqual([
      'Bid.\n\nReply with one JSON object: {"answer": <a whole number from 0 to 20>}',
      'Your reply could not be read. Reply with one JSON object: {"answer": <a whole number from 0 to 20>}',
      'Plan.\n\nReply with one JSON object: {"why": <text: your reason>, "steps": <a list, each {"to": <"b" or "a">}>}',
    ]);
    expect(asked()[2].messages).toHaveLength(3);
    expect((await lab.table('typed', 'episodes'))[0]).toMatchObject({ calls: 7, invalid: 2 });
    expect((await lab.table('typed', 'turns')).find(({ step }) => step === 'even')).toMatchObject({
      value: '-1',
      valid: false,
    });
  });
});

describe('tools', () => {
  const CODE = `
    async def episode(ep):
        async def halve(number: int, json: bool = False) -> dict:
            """Halve an even number."""
            if number % 2:
                raise murmur.ToolError("that is odd")
            return {"half": number // 2}

        return {"said": len(await ep.agent("ann").ask("Go.", tools=[halve], most_turns=2))}`;

  test.each(['gpu', 'llama'])(
    'on %s, a bad call goes back to the model, and the last turn has no tools',
    async (api) => {
      lab.server.script.calls = ({ tools, messages }) => {
        if (!tools) return [];
        if (messages.length > 1) return [{ name: 'halve', arguments: { number: 8 } }];
        return [
          { name: 'double', arguments: {} },
          { name: 'halve', arguments: api === 'gpu' ? '{"number": ' : { number: 'x' } },
          { name: 'halve', arguments: { number: 3 } },
        ];
      };
      await lab.run(`tools-${api}`, CODE, { params: { model: `${api}/small` } });

      const last = asked().at(-1);
      expect([asked().length, last.tools]).toEqual([3, undefined]);
      expect(
        last.messages.filter(({ role }) => role === 'tool').map(({ content }) => content),
      ).toEqual([
        'Error: there is no tool double; use halve',
        expect.stringMatching(
          /^Error: halve did not run.*\((arguments: Invalid JSON|number: Input should be a valid integer).*Call it again\. It takes number, json\.$/,
        ),
        'Error: that is odd',
        '{"half":4}',
      ]);
      expect(last.messages[1].tool_calls[1].function.arguments).toEqual(
        api === 'gpu' ? '{}' : { number: 'x' },
      );
      expect(await lab.table(`tools-${api}`, 'health')).toMatchObject([
        { tool_calls: 4, tool_errors: 0.75 },
      ]);
    },
  );

  test('in text, they are described in the prompt and called as JSON', async () => {
    const call = 'Let me see. {"tool": "halve", "arguments": {"number": 8}}';
    lab.server.script.chat = ({ messages }) => (messages.length === 2 ? call : 'Four');
    await lab.run('in-text', CODE, { params: { model: { name: 'gpu/small', tools: 'text' } } });

    expect(lab.server.asked.filter(({ tools }) => tools)).toEqual([]);
    expect(asked()[1].messages).toEqual([
      { role: 'system', content: expect.stringContaining('"description":"Halve an even number."') },
      { role: 'user', content: 'Go.' },
      { role: 'assistant', content: call },
      { role: 'user', content: 'The result of halve: {"half":4}' },
    ]);
    expect(await lab.measures('in-text')).toEqual({ said: 4 });
  });

  test('a call that a model writes badly goes back to it with the tools, and is never speech', async () => {
    const broken = '<tool_call>{"name": "halve", "arguments": {"number": 2}';
    lab.server.script.calls = ({ tools, messages }) =>
      tools && messages.at(-1).content !== 'Go.'
        ? [{ name: tools[0].name, arguments: { number: 2 } }]
        : [];
    lab.server.script.chat = ({ tools }) => (tools ? broken : 'One');
    await lab.run('slips', CODE);

    expect(await lab.measures('slips')).toEqual({ said: 3 });
    expect(await lab.table('slips', 'tool_calls')).toMatchObject([
      { tool: '(unreadable)', arguments: broken, error: expect.stringContaining('no tool ran') },
      { tool: 'halve', result: '{"half":1}' },
    ]);
  });

  test('a whole call left in the text goes back too, once the server has parsed others', async () => {
    const left = 'Sent: {"name": "halve", "arguments": {"number": 2}}';
    lab.server.script.calls = ({ tools, messages }) =>
      tools && messages.at(-1).content !== 'Go.'
        ? [{ name: tools[0].name, arguments: { number: 2 } }]
        : [];
    lab.server.script.chat = ({ tools }) => (tools ? left : 'One');
    await lab.run('left', CODE);

    expect(await lab.table('left', 'tool_calls')).toMatchObject([
      { tool: '(unreadable)', arguments: left },
      { tool: 'halve', result: '{"half":1}' },
    ]);
  });

  test('in text, a call that is no whole JSON goes back to the model too', async () => {
    const call = '{"tool": "halve", "arguments": {"number": 8}';
    lab.server.script.chat = ({ messages }) =>
      ({ 2: call, 4: `${call}}` })[messages.length] ?? 'Four';
    await lab.run('short', CODE, { params: { model: { name: 'gpu/small', tools: 'text' } } });

    const called = await lab.table('short', 'tool_calls');
    expect(called.map(({ tool }) => tool)).toEqual(['(unreadable)', 'halve']);
  });

  test('a text that was cut says so to whoever gets it', async () => {
    const choices = [{ message: { content: 'I will never' }, finish_reason: 'length' }];
    lab.server.script.fault = (_, response) =>
      sendJson(response, 200, { model: 'small-v1', choices });
    const code = `
    async def episode(ep):
        ann, bob = ep.agent("ann"), ep.agent("bob")
        bob.tell(await ann.ask("Go."), sender=ann)
        await bob.ask("And?")
        return {"done": 1}`;
    await lab.run('cut', code);

    expect(asked()[1].messages[0].content).toBe(
      'ann: I will never [cut off: this message is unfinished]\n\nAnd?',
    );
  });

  test('a tool call that the server cannot parse is asked again, under a limit on tokens too', async () => {
    const error = { code: 500, message: 'Failed to parse input at pos 0: </tool_call>' };
    const met = new Set<string>();
    lab.server.script.models = ['unprobed'];
    // The probe's call and the agent's first are both malformed.
    lab.server.script.fault = ({ body }, response) => {
      const tool = body.tools?.[0].function.name;
      return tool && !met.has(tool) && met.add(tool) && sendJson(response, 500, { error });
    };
    const keys = { seeds: 1, params: { model: 'gpu/unprobed' }, limits: { tokens: 100_000 } };

    expect((await lab.run('unparsed', CODE, keys)).state).toBe('complete');
    expect([...met]).toEqual(['ping', 'halve']);
    expect(await lab.table('unparsed', 'health')).toMatchObject([{ tool_calls: 2 }]);
  });

  test('a server that can parse no call gives no finished sweep', async () => {
    const error = { code: 500, message: 'Failed to parse input at pos 0: </tool_call>' };
    lab.server.script.fault = ({ tools }, response) => tools && sendJson(response, 500, { error });

    expect((await lab.run('never-parsed', CODE, { seeds: 30 })).paused).toMatchObject({
      code: 'unusable_replies',
    });
  });

  const reply =
    (content: string, prompt_tokens: number) =>
    ({ model }, response) =>
      sendJson(response, 200, {
        model: `${model}-v1`,
        choices: [{ message: { content }, finish_reason: 'stop' }],
        usage: { prompt_tokens, completion_tokens: 5 },
      });

  test.each([
    ['drops them', 'large', reply('I see no tools.', 12), 'tools_dropped'],
    [
      'leaves a call in the text',
      'judge',
      reply('<tool_call>{"name": "halve", "arguments": {"number": 2}}</tool_call>', 2000),
      'tool_call_unparsed',
    ],
    [
      'refuses them',
      'encoder',
      (_, response) => sendJson(response, 400, { error: 'it does not support tools' }),
      'tools_refused',
    ],
  ])(
    'a server that %s pauses the sweep, which goes on once it is mended',
    async (_, model, fault, code) => {
      const keys = { seeds: 3, params: { model: `gpu/${model}` } };
      lab.server.script.fault = fault;
      expect(await lab.run(code, CODE, keys)).toMatchObject({
        episodes: { completed: 0 },
        paused: { code, cure: expect.stringContaining('tools: text') },
      });

      lab.server.reset();
      expect((await lab.run(code, CODE, keys)).state).toBe('complete');
      expect(await lab.table(code, 'tool_calls')).toHaveLength(3);
    },
  );
});

test('the order in which replies arrive changes no table', async () => {
  const code = `
    import numpy as np

    async def episode(ep):
        agents = [ep.agent(name) for name in {"ann", "bob", "cy", "di"}]
        order = []

        async def act(me):
            def shout(text: str):
                """Tell someone."""
                random.choice(agents).tell(text, sender=me)

            await asyncio.sleep(random.randint(0, 1))
            number = await me.ask(f"After {order}?", reply=int, tools=[shout])
            order.append(me.name)
            ep.log("draws", who=me.name, number=number, noise=np.random.rand(), at=ep.now)

        async for _ in ep.rounds(3):
            for done in asyncio.as_completed([act(me) for me in agents]):
                await done
            ep.record(first=[a.name for a in agents].index(order[-4]))
        return {"draw": ep.random("last").random()}`;

  const outcomes = [];
  for (const seed of [1, 2, 3, 4]) {
    const random = randomLcg(seed / 5);
    lab.server.script.delay = () => Math.floor(random() * 25);
    await lab.run(`order-${seed}`, code, { seeds: 3 });
    outcomes.push(await lab.tables(`order-${seed}`));
  }
  for (const tables of outcomes.slice(1)) expect(tables).toEqual(outcomes[0]);

  const { draws, records } = outcomes[0];
  expect(new Set(draws.map(({ noise }) => noise)).size).toBe(36);
  expect(new Set(records.map(({ value }) => value)).size).toBeGreaterThan(1);
});

test('cells are paired, and a log is a typed table', async () => {
  await lab.space.write('lots.csv', 'id,worth,note\nvase,12,old\nrug,7,\n');
  await lab.run(
    'bids',
    `
    import numpy as np

    async def episode(ep):
        bid = await ep.agent("ann").ask(f"Bid on the {ep.item.id}.", reply=int)
        await asyncio.sleep(3600)
        ep.log("bids", bid=np.int64(bid), share=ep.item.worth / 2, won=np.bool_(ep.params["fair"]), note=ep.item.get("note"), to=[1])
        return {"luck": random.random(), "now": ep.now, "tenth": np.float32(0.1), "none": np.nan}`,
    { items: 'lots.csv', grid: { fair: [false, true] } },
  );

  expect(asked()).toHaveLength(2);
  const { columns } = await lab.api.table('bids', 'bids');
  expect(columns).toMatchObject({
    round: 'integer',
    bid: 'integer',
    share: 'number',
    won: 'boolean',
    note: 'text',
  });
  const rows = await lab.table('bids', 'bids');
  expect(rows.find(({ item, fair }) => item === 'rug' && fair)).toMatchObject({
    round: 1,
    share: 3.5,
    won: true,
    note: null,
    to: '[1]',
  });

  expect(await lab.measures('bids')).toMatchObject({ now: 3600, tenth: 0.1, none: null });
  const luck = (await lab.table('bids', 'measures')).filter(({ measure }) => measure === 'luck');
  expect(new Set(luck.map(({ item, value }) => `${item} ${value}`)).size).toBe(2);
  expect(new Set(luck.map(({ value }) => value)).size).toBe(2);
  expect((await lab.api.cells('bids')).headline).toBe('luck');
});

describe('changed code', () => {
  const code = (more: string, wording = 'Pick.') => `
    WORDING = "${wording}"

    async def episode(ep):
        pick = await ep.agent("ann").ask(WORDING, reply=int)
        ${more}
        return {"pick": pick}`;

  test('is the same code while only comments, layout and lines that it cannot reach differ', async () => {
    await lab.run('edited', code(''));
    const status = await lab.run('edited', `${code('# why\n')}\n    UNUSED = 1`, { seeds: 2 });
    expect([status.episodes.completed, asked().length]).toEqual([2, 2]);
  });

  test.each([
    ['a line', code('ep.record(twice=2 * pick)')],
    ['a global', code('', 'Choose.')],
  ])('with %s changed is refused under the same name', async (_, changed) => {
    const file = await readSweepFile(await lab.write('edited', changed, { seeds: 2 }));
    const { warnings } = await planFile(lab.api, file);
    expect(warnings).toEqual([expect.stringMatching(/^It would be refused.*since changed/)]);

    await expect(lab.run('edited', changed, { seeds: 2 })).rejects.toThrow(
      /code that has since changed.*reuse: \[edited\]/,
    );
  });

  test('costs no call under reuse, if it only records more', async () => {
    await lab.run('edited-2', code('ep.record(twice=2 * pick)'), { seeds: 2, reuse: ['edited'] });
    expect([asked().length, (await lab.table('edited-2', 'records')).length]).toEqual([0, 2]);
  });
});

const codeOf = async (sweep: string) =>
  (await collect(lab.api.events(sweep))).find(({ type }) => type.includes('cell.added')).data.params
    .python.code;

describe('a fork', () => {
  beforeAll(() =>
    lab.run(
      'parent',
      `
      async def episode(ep):
          ann, bob = ep.agent("ann", system=ep.params.brief), ep.agent("bob")
          own, hidden = ep.random("own"), random.random()
          async for n in ep.rounds(3):
              gift = await bob.ask(f"Give up to {ep.params.most}.", reply=int)
              await ann.ask(f"You got {gift}.")
              ep.record(gift=gift, most=ep.params.most, luck=random.random(), own=own.random())
          return {"gifts": sum(ep.records["gift"]), "hidden": hidden}`,
      { params: { brief: 'Be kind.', most: 9 } },
    ),
  );
  const recorded = async (sweep: string, name: string, round: number) =>
    (await lab.table(sweep, 'records')).filter(
      (row) => row.measure === name && row.round === round,
    );

  test('forces the reply of an agent that it names', async () => {
    await runFork(lab.api, 'parent', {
      round: 2,
      agent: 'bob',
      reply: '{"answer": 77}',
      branches: 2,
      name: 'forced',
    });
    const gifts = await recorded('forced', 'gift', 2);
    expect(gifts.filter(({ value }) => value === 77).map(({ arm }) => arm)).toEqual([
      'treated',
      'treated',
    ]);
    // Ann speaks after him, so each branch asks her anew in each arm.
    const heard = asked().filter(
      ({ messages }) => messages.length === 4 && messages[0].role === 'system',
    );
    expect(new Set(heard.map(({ seed }) => seed)).size).toBe(2);
    expect(heard.filter(({ messages }) => messages[3].content === 'You got 77.')).toHaveLength(2);
    expect(heard).toHaveLength(4);
    const verified = await lab.api.verify('forced', undefined, await codeOf('forced'));
    expect(verified).toMatchObject({ episodes: 4, problems: [] });
  });

  test('changes a parameter from its round on, and draws anew in each branch', async () => {
    await runFork(lab.api, 'parent', { round: 2, set: { most: 4 }, branches: 2, name: 'changed' });
    const valuesOf = async (name: string, round: number) =>
      new Set((await recorded('changed', name, round)).map(({ value }) => value));

    expect([await valuesOf('most', 1), await valuesOf('most', 2)]).toEqual([
      new Set([9]),
      new Set([9, 4]),
    ]);
    for (const name of ['luck', 'own'])
      expect([(await valuesOf(name, 1)).size, (await valuesOf(name, 2)).size]).toEqual([1, 2]);
    const hidden = (await lab.table('changed', 'measures')).filter(
      ({ measure }) => measure === 'hidden',
    );
    expect(new Set(hidden.map(({ value }) => value))).toEqual(
      new Set([(await lab.measures('parent')).hidden]),
    );
  });

  test('resamples from every round', async () => {
    const { state, episodes } = await runFork(lab.api, 'parent', { round: 'all', branches: 2 });
    expect([state, episodes.total]).toEqual(['complete', 6]);
  });

  test.each([
    [{ set: { brief: 'Be hard.' } }, 'never reads "brief" from round 2 on'],
    [{ agent: 'bop', reply: '1' }, 'did you mean "bob"?'],
    [{ agent: 'bob', reply: 'No.' }, 'the forced reply cannot be read'],
  ])('of %j is refused', async (order, message) => {
    await expect(runFork(lab.api, 'parent', { round: 2, ...order })).rejects.toThrow(message);
  });
});

describe('a forced reply of an agent that called tools', () => {
  const stamps = (times: number) => {
    lab.server.script.calls = ({ tools, messages }) =>
      tools && messages.filter(({ role }) => role === 'tool').length < times
        ? [{ name: tools[0].name, arguments: {} }]
        : [];
    lab.server.script.chat = () => '{"answer": 1}';
  };
  const CODE = `
    async def episode(ep):
        stamped = []

        def stamp() -> None:
            """Stamp the form."""
            stamped.append(1)

        answer = await ep.agent("ann").ask("Go.", tools=[stamp], reply=int)
        return {"answer": answer, "stamps": len(stamped)}`;
  const order = { round: 1, agent: 'ann', reply: '{"answer": 9}', branches: 1 };

  beforeAll(async () => {
    stamps(2);
    await lab.run('stamped', CODE);
  });

  test.each([
    [undefined, 2],
    ['ask', 2],
    ['ask/2', 1],
    ['ask/1', 0],
  ])('at the step %s keeps %d of its two calls', async (step, kept) => {
    stamps(2);
    const { name } = await runFork(lab.api, 'stamped', { ...order, step });
    const rows = await lab.table(name, 'measures');

    expect(Object.fromEntries(rows.map((it) => [`${it.arm} ${it.measure}`, it.value]))).toEqual({
      'control answer': 1,
      'control stamps': 2,
      'treated answer': 9,
      'treated stamps': kept,
    });
  });

  test.each([
    [undefined, 11],
    ['ask/2', 1],
    ['ask/10', 9],
  ])('at the step %s keeps %d of its eleven calls', async (step, kept) => {
    stamps(11);
    await lab.run('busy', CODE.replace('reply=int', 'reply=int, most_turns=20'));
    const { name } = await runFork(lab.api, 'busy', { ...order, step });

    expect(await lab.table(name, 'measures')).toContainEqual(
      expect.objectContaining({ arm: 'treated', measure: 'stamps', value: kept }),
    );
  });

  test('from the dashboard takes the place of the very turn that is open', async () => {
    stamps(2);
    const [{ episode }] = await lab.table('stamped', 'measures');
    const view = await lab.api.episode('stamped', episode);

    expect(view.calls.map((call) => stepOf(view, call))).toEqual(['ask/1', 'ask/2', 'ask/3']);
  });

  test("is each parent's answer where they took unlike numbers of turns, also in a fork of the fork", async () => {
    const code = CODE.replace(
      'return {',
      'await ep.agent("bob").ask("And you?", reply=int)\n        return {',
    );
    for (const seeds of [1, 2, 3]) {
      stamps(seeds - 1);
      await lab.run('unlike', code, { seeds });
    }
    const outcomes = async (name: string, isKept: (row) => boolean) => {
      const rows = (await lab.table(name, 'measures')).filter(isKept);
      const valuesOf = (measure: string) =>
        rows
          .filter((it) => it.measure === measure)
          .toSorted((a, b) => a.seed - b.seed)
          .map(({ value }) => value);
      return { answer: valuesOf('answer'), stamps: valuesOf('stamps') };
    };
    const forced = { answer: [9, 9, 9], stamps: [0, 1, 2] };

    const { name } = await runFork(lab.api, 'unlike', order);
    expect(await outcomes(name, ({ arm }) => arm === 'treated')).toEqual(forced);
    expect(await outcomes(name, ({ arm }) => arm === 'control')).toEqual({
      ...forced,
      answer: [1, 1, 1],
    });

    const again = await runFork(lab.api, name, { ...order, agent: 'bob' });
    expect(
      await outcomes(again.name, (it) => it.arm === 'treated' && it.parent_arm === 'treated'),
    ).toEqual(forced);

    for (const earlier of [
      { round: 'all' },
      { round: 1, agent: 'ann', set: { model: 'gpu/large' } },
    ])
      await expect(runFork(lab.api, name, earlier)).rejects.toThrow('could lose that reply');
  });
});

describe('a fork of agents that count what they remember', () => {
  // The large model counts in tens.
  const counter = ({ model, messages }) => {
    const prompts = messages.filter(({ role }) => role === 'user').length;
    return JSON.stringify({ answer: model === 'large' ? 10 * prompts : prompts });
  };
  beforeEach(() => (lab.server.script.chat = counter));

  beforeAll(() => {
    lab.server.script.chat = counter;
    // Ann and Bob sit the other way round under the second seed.
    return lab.run(
      'counting',
      `
      async def episode(ep):
          names = ["ann", "bob"] if ep.seed == 1 else ["bob", "ann"]
          model = {"name": "gpu/small", "temperature": 0.3}
          agents, total = [ep.agent(name, model=model) for name in names], 0
          ep.agent("dropped")
          async for n in ep.rounds(4):
              if n == 4:
                  agents.append(ep.agent("late"))
              for agent in agents:
                  total += await agent.ask(f"Count, {agent}.", reply=int)
                  agent.tell(f"That was round {n}.")
          return {"total": total}`,
      { seeds: 2 },
    );
  });

  async function effectOf(order: object) {
    const { name, state } = await runFork(lab.api, 'counting', { round: 3, branches: 1, ...order });
    expect(state).toBe('complete');
    expect((await lab.api.verify(name, undefined, await codeOf(name))).problems).toEqual([]);
    return (await lab.table(name, 'contrasts'))[0].difference;
  }

  test('empties the memory of one by its name, with what it had yet to hear', async () => {
    // It counts 1 and 2 in place of 3 and 4.
    expect(await effectOf({ forget: 'ann' })).toBe(-4);

    const fresh = asked().filter(({ messages }) => messages.length === 1);
    expect(new Set(fresh.map(({ messages }) => messages[0].content.split('\n')[0]))).toEqual(
      new Set(['Count, ann.', 'Count, late.']),
    );
    expect(await effectOf({ forget: 'all' })).toBe(-8);
  });

  test("gives one's seat to another model, with its memory, also if it is made later", async () => {
    // It counts 30 and 40 in place of 3 and 4.
    expect(await effectOf({ agent: 'bob', set: { 'model.name': 'gpu/large' } })).toBe(63);

    const large = asked().filter(({ model }) => model === 'large');
    expect(large.map(({ body }) => body.temperature)).toEqual(Array(4).fill(0.3));
    expect(large.filter(({ messages }) => messages[0].content.includes('bob'))).toHaveLength(4);
    expect(await effectOf({ agent: 'late', set: { model: 'gpu/large' } })).toBe(9);
  });

  test('warns of a seat that is not the same agent in all parents', async () => {
    const { warnings } = await lab.api.planFork('counting', { round: 3, forget: [0, 'ann'] });
    expect(warnings).toEqual([
      expect.stringContaining('all parents (ann, bob)'),
      expect.stringContaining('A test needs 6 parents'),
    ]);
  });

  test.each([
    [{ forget: 'anne' }, 'did you mean "ann"?'],
    [{ forget: 'late' }, 'late is only made in round 4'],
    [{ forget: 'all', round: 1 }, 'nothing to forget as round 1 starts'],
    [{ agent: 'dropped', set: { model: 'gpu/large' } }, 'no model is asked as dropped'],
  ])('is refused for %j', async (order, message) => {
    await expect(lab.api.planFork('counting', { round: 3, ...order })).rejects.toThrow(message);
  });
});

test('every type of event occurs, and fits its published schema', async () => {
  await lab.run(
    'events',
    `
    async def episode(ep):
        def note():
            ep.log("notes", seen=True)

        ann = ep.agent("ann")
        ann.tell("Hello.")
        await ann.ask("Go.", tools=[note])
        ann.forget()
        ep.record(done=True)`,
  );
  const events = await collect(lab.api.events('events'));

  expect(events.flatMap((event) => violations(`events/${event.type}.json`, event))).toEqual([]);
  expect(events.map(({ type }) => type)).toEqual(expect.arrayContaining(pythonTypes));
});

test('what is told to many is stored once and shown once, and a prompt may be long', async () => {
  lab.server.script.chat = ({ seed }) => speech(seed, 10_000);
  await lab.run(
    'talk',
    `
    async def episode(ep):
        agents = [ep.agent(f"Agent {at}") for at in range(12)]
        speeches = await asyncio.gather(*(me.ask("Speak.") for me in agents))
        for me, said in zip(agents, speeches):
            for other in agents:
                other.tell(said, sender=me)
        await asyncio.gather(*(me.ask("Again:" + " ".join(speeches)) for me in agents))`,
  );
  const said = speech(asked()[0].seed, 10_000).slice(500, -500);
  expect(lastPrompts().at(-1).split(said)).toHaveLength(3);

  const [{ episode }] = (await lab.api.episodes('talk')).episodes;
  expect(episodeText(await lab.api.episode('talk', episode)).split(said)).toHaveLength(2);

  const lines = (await buffer(await lab.api.archive('talk'))).toString().split('\n');
  const passages = lines.filter((line) => line.startsWith('{"record":"passage"')).join();
  // The first of these prompts has the speech as its own, as told and as asked.
  expect(passages.split(said).length - 1).toBeLessThanOrEqual(3);
  expect(passages).toContain(said);
  expect((await lab.api.verify('talk')).problems).toEqual([]);
});

test("a search finds a tool's error", async () => {
  lab.server.script.calls = ({ tools, messages }) =>
    tools && messages.at(-1).role !== 'tool' ? [{ name: tools[0].name, arguments: {} }] : [];
  await lab.run(
    'jammed',
    `
    async def episode(ep):
        def stamp(form: int) -> None:
            """Stamp the form."""

        await ep.agent("ann").ask("Go.", tools=[stamp])
        return {"done": 1}`,
  );
  const [{ error }] = await lab.table('jammed', 'tool_calls');

  expect(await lab.api.episodeList('jammed', { search: error.slice(0, 20) })).toMatchObject({
    total: 1,
  });
});
