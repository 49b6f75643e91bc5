// What people really write, and what they are told.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runFork } from '../../services/client/run-fork.js';
import { resume, watchSweep } from '../../services/client/run-sweep.js';
import { sendJson } from '../support/model-server.js';
import { openLab, type Lab } from './episodes.js';

let lab: Lab;
beforeAll(
  async () => (lab = await openLab({ step_seconds: 3, recorded_seconds: 3, memory_mb: 200 })),
  600_000,
);
afterAll(() => lab?.close());
beforeEach(() => lab.server.reset());

/** The body starts on line 7 of the file. */
const episode = (body: string, before = '') =>
  `\n${before}\nasync def episode(ep):\n    ann = ep.agent("ann"); ${body.replaceAll('\n', '\n    ')}`;

test.each([
  [
    'a forgotten await',
    episode('said = ann.ask("Hi")\nreturn {"yes": said == "yes"}'),
    /the ask at \S*mistake.py:7 was never awaited/,
  ],
  [
    'a forgotten await in a prompt',
    episode('await ann.ask(f"So {ann.ask(\'Hi\')}?")'),
    /mistake.py:7: the prompt for ann holds something that has not been awaited/,
  ],
  [
    'a forgotten await of its own function',
    episode('asyncio.sleep(1)\nawait ann.ask("Hi")'),
    /mistake.py:7: coroutine 'sleep' was never awaited/,
  ],
  [
    'a plain def',
    '\ndef episode(ep): pass',
    /mistake.yaml:1: python: episode must be an "async def"/,
  ],
  ['a plain for', episode('pass\nfor n in ep.rounds(2): pass'), /mistake.py:8: write "async for"/],
  ['a syntax error', episode('return ('), /SyntaxError.*mistake.py, line 7/],
  [
    'a clock in a prompt',
    episode('await ann.ask(f"It is {time.time()}")'),
    /played twice.*It is 1.*became.*a clock/,
  ],
  [
    'a UUID in a tool',
    episode('pass\ndef get() -> str: return str(uuid.uuid4())\nawait ann.ask("Hi", tools=[get])'),
    /played twice.*tool.called/,
  ],
  [
    'a clock in a global',
    episode('await ann.ask(f"{START}")', 'START = time.time()'),
    /a global that the code reads differs/,
  ],
  [
    'state in a global',
    episode(
      'SAID.clear()\nSAID.append(await ann.ask("Hi"))\nawait ann.ask("So?")\nreturn {"n": len(SAID)}',
      'SAID = []',
    ),
    /the code changes the global SAID/,
  ],
  [
    'state in a default',
    '\nasync def episode(ep, said=[]):\n    await ep.agent("ann").ask("Hi")\n    said.append(1)',
    /the code changes the closure, a default or an attribute of episode/,
  ],
  [
    'a module of its own that is named by a text',
    episode('importlib.import_module("mistake")', 'import importlib'),
    /mistake.py:7: this loads \S*mistake.py by its name as a text/,
  ],
  [
    'a file of its own that is run',
    episode('runpy.run_path(__file__)', 'import runpy'),
    /this loads \S*mistake.py by its name as a text/,
  ],
  [
    'an agent asked twice at once',
    episode('await asyncio.gather(ann.ask("A"), ann.ask("B"))'),
    /ann is asked while it still answers the ask at \S*mistake.py:7/,
  ],
  [
    'two agents of one name',
    episode('ep.agent("ann")'),
    /mistake.py:7: there already is an agent "ann"/,
  ],
  [
    'a tool with no annotations',
    episode('pass\ndef add(a, b): pass\nawait ann.ask("Hi", tools=[add])'),
    /mistake.py:9: the tool add does not say what a is/,
  ],
  [
    'a mistyped parameter',
    episode('await ann.ask("Hi")\nep.params.modle'),
    /mistake.py:8: ep.params has no "modle"; did you mean "model"/,
  ],
  [
    'a model that is none',
    episode('await ep.agent("bob", model="gpt-4").ask("Hi")'),
    /write a model as endpoint\/name/,
  ],
  [
    'a list as the type of a reply',
    episode('await ann.ask("Hi", reply=["a", "b"])'),
    /no type that pydantic can describe/,
  ],
  [
    'a text as a measure',
    episode('return {"said": await ann.ask("Hi")}'),
    /the measure "said" must be a number, a boolean or None, not str/,
  ],
  [
    'one record twice in a round',
    episode('ep.record(a=1); ep.record(a=2)'),
    /"a" is recorded twice in round 1/,
  ],
  [
    'a request to a server, whose error is caught',
    episode(
      'pass\ntry: urllib.request.urlopen("http://127.0.0.1:9")\nexcept Exception: pass',
      'import urllib.request',
    ),
    /mistake.py:8: this uses the network.*@murmur.recorded/,
  ],
  [
    'a file that is written',
    episode('open("notes.txt", "a")'),
    /this changes a file.*@murmur.recorded/,
  ],
  [
    'a file of its own that is read',
    episode('open("/etc/hostname").read()'),
    /this reads .etc.hostname.*at the top of your code/,
  ],
  [
    'a thread',
    episode('await asyncio.to_thread(print)'),
    /a thread, a socket or a process is used.*@murmur.recorded/,
  ],
  [
    'tasks that wait for each other',
    episode('await asyncio.Event().wait()'),
    /every task waits for another.*mistake.py:7/,
  ],
  [
    'an error in a task that nobody awaits',
    episode(
      'pass\nasync def aside(): undefined\nasyncio.create_task(aside())\nawait ann.ask("Hi")',
    ),
    /mistake.py:8: NameError/,
  ],
  [
    'a prompt that fits in characters, but in no event',
    episode('await ann.ask("語" * 2_700_000)'),
    /the prompt for ann takes 8.1 MB, and may take 7 MB/,
  ],
  [
    'arguments that are parsed as the file is loaded',
    `${episode('pass', 'import argparse')}
parser = argparse.ArgumentParser(); parser.add_argument("model"); parser.parse_args()`,
    /mistake.py exits as it is loaded, with 2.*argparse/,
  ],
  [
    'an episode that is defined anew after a call of Murmur',
    `${episode('await ann.ask("Old")')}\nmurmur.open("pilot")${episode('await ann.ask("New")')}`,
    /mistake.py:10: episode is defined after the call of Murmur in line 8/,
  ],
])('%s is refused before any call', async (_, code, told) => {
  await expect(lab.run('mistake', code)).rejects.toThrow(told);
  expect(lab.server.asked).toEqual([]);
});

test('a script that catches every error is still read only up to its first call', async () => {
  const results = await lab.space.write('results.txt', 'paid for');
  await lab.run(
    'catching',
    `
    STAKE = 1

    async def episode(ep):
        await ep.agent("ann").ask("Hi")
        return {"stake": STAKE}

    try:
        while True:
            try:
                murmur.run(episode, model="gpu/small")
                break
            except Exception:
                time.sleep(1)
    except:
        STAKE = 2
    open(${JSON.stringify(results)}, "w").write("nothing")`,
  );

  expect(await lab.measures('catching')).toEqual({ stake: 1 });
  expect(await readFile(results, 'utf8')).toBe('paid for');
});

test('code that fails on a made-up reply is planned as far as it got', async () => {
  const { warnings } = await lab.plan(
    'parses',
    episode('return {"n": int(await ann.ask("A number?"))}'),
  );
  expect(warnings).toEqual([
    expect.stringMatching(
      /stopped in round 1, where the code failed on a made-up reply: parses.py:7: ValueError/,
    ),
  ]);
});

test('an error, a hang, a crash and a hog each fail their own episode, and say where', async () => {
  const { episodes } = await lab.run(
    'hostile',
    `
    import ctypes

    async def episode(ep):
        async for _ in ep.rounds(2):
            await ep.agent(f"a{ep.round}").ask("Hi")
        if ep.seed == 3:
            return {"n": 1 / 0}
        while ep.seed == 4:
            pass
        if ep.seed == 5:
            sum(range(10**13))
        if ep.seed == 6:
            ctypes.string_at(0)
        if ep.seed == 7:
            hoard = bytes(range(256)) * 2**20
            await ep.agent("hog").ask("Hi")
        return {"n": 1}`,
    { seeds: 10 },
  );
  expect(episodes).toMatchObject({ completed: 5, failed: 5 });
  expect(lab.server.repeats()).toBe(0);

  const failed = (await lab.api.episodes('hostile', { filter: 'failed' })).episodes;
  const told = Object.fromEntries(
    failed.map(({ seed, failure }) => [seed, `${failure.cause}\n${failure.traceback}`]),
  );
  expect(told).toEqual({
    3: expect.stringMatching(
      /^hostile.py:11: ZeroDivisionError.*\nTraceback.*\n {2}File "\S*hostile.py", line 11, in episode\n/,
    ),
    4: expect.stringMatching(/^hostile.py:1[23]: the code ran for 3 s without asking/),
    5: expect.stringMatching(/ran for 3 s[^]*hostile.py", line 15/),
    6: expect.stringMatching(/SIGSEGV[^]*hostile.py", line 17/),
    7: expect.stringContaining('grew by more than 200 MB'),
  });
});

test('code that does something else when it is played again fails, with the first difference', async () => {
  const code = `
    async def episode(ep):
        ann = ep.agent("ann")
        async for _ in ep.rounds(9):
            await ann.ask(f"Think of {os.environ['WORD']}.")`;

  lab.space.env.WORD = 'cats';
  await lab.run('drifts', code, { limits: { calls: 2 } });
  lab.space.env.WORD = 'dogs';
  const { failures } = await lab.run('drifts', code);
  expect(failures).toMatchObject([
    {
      code: 'not_repeatable',
      cause: expect.stringMatching(/round 1.*Think of cats.*became.*Think of dogs/),
      cure: expect.stringContaining('a clock'),
    },
  ]);
  expect(lab.server.asked).toHaveLength(2);
});

describe('a recorded function', () => {
  const runs = () => readFile(join(lab.space.folder, 'runs.txt'), 'utf8').catch(() => '');
  const code = () => `
    @murmur.recorded
    def look_up(word: str) -> dict:
        """Look a word up."""
        with open("${join(lab.space.folder, 'runs.txt')}", "a") as file:
            file.write(".")
        if word == "none":
            raise murmur.ToolError("no such word")
        return {"id": str(uuid.uuid4()), "pair": (1, random.random())}

    async def episode(ep):
        ann = ep.agent("ann")
        async for _ in ep.rounds(3):
            found = await look_up("cat")
            await ann.ask(found["id"], tools=[look_up])
        try:
            await look_up("none")
        except murmur.ToolError:
            return {"is_json": isinstance(found["pair"], list)}`;

  test('is never called by a plan, which says where it stopped', async () => {
    const { warnings } = await lab.plan('recorded', code());
    expect(warnings).toEqual([
      expect.stringMatching(/stopped in round 1.*recorded function look_up/),
    ]);
    expect(await runs()).toBe('');
  });

  test('runs once, however often its episode is played again, and is no call to pay for', async () => {
    expect((await lab.run('recorded', code(), { limits: { calls: 3 } })).state).toBe('paused');
    const { state, spend } = await lab.run('recorded', code());

    expect([state, spend.map(({ model }) => model)]).toEqual(['complete', ['gpu/small']]);
    expect(await runs()).toBe('.'.repeat(3 + 3 + 1));
    expect(await lab.measures('recorded')).toEqual({ is_json: 1 });
    expect(await lab.table('recorded', 'health')).toMatchObject([{ questions: 6, tool_calls: 3 }]);
    expect(await lab.api.verify('recorded')).toMatchObject({ episodes: 1, problems: [] });
  });

  test('fails its episode if it raises or hangs, and is tried again on resume', async () => {
    const status = await lab.run(
      'flaky',
      `
      @murmur.recorded
      async def fetch(seed):
          if not os.path.exists("${join(lab.space.folder, 'up')}"):
              time.sleep(99 if seed == 1 else 0)
              raise OSError("the service is down")
          return 5

      async def episode(ep):
          return {"n": await fetch(ep.seed)}`,
      { seeds: 2 },
    );
    const failed = (await lab.api.episodes('flaky', { filter: 'failed' })).episodes;
    expect(failed.map(({ failure }) => failure.cause)).toEqual([
      'a recorded function gave no result within 3 s',
      'flaky.py:9: OSError: the service is down',
    ]);

    await lab.space.write('up', '');
    expect((await watchSweep(lab.api, await resume(lab.api, status))).state).toBe('complete');
  });
});

test('a global that changes only on a real reply fails the episodes that it could have reached', async () => {
  const code = episode(
    'pass\nif "view" in await ann.ask("Hi"): SEEN.append(1)\nreturn {"n": len(SEEN)}',
    'SEEN = []',
  );
  const { episodes, failures } = await lab.run('shared', code, { seeds: 4 });
  expect([episodes.completed, failures[0].cause]).toEqual([
    0,
    expect.stringContaining('changes the global SEEN'),
  ]);
});

test('different errors are told apart', async () => {
  const { failures } = await lab.run(
    'errors',
    episode('await ann.ask("Hi")\n[][0] if ep.seed % 2 else {}[ep.seed]'),
    { seeds: 4 },
  );
  expect(failures.map(({ count, cause }) => `${count} ${cause.split(' ')[1]}`).sort()).toEqual([
    '2 IndexError:',
    '2 KeyError:',
  ]);
});

test('options keep their order, a parameter what was done to it, and a cancelled ask what it heard', async () => {
  lab.server.script.chat = () => '{"order": {"buy": 5}}';
  await lab.run(
    'ordinary',
    `
    from pydantic import BaseModel

    class Order(BaseModel):
        buy: int | None = None

    async def episode(ep):
        ann = ep.agent("ann", memory=0)
        async for _ in ep.rounds(2):
            options = ep.params.options
            await ann.ask("Pick.", reply=Literal[tuple(options)] | None, otherwise=None)
            options.reverse()

        ann.tell("Mind.")
        asking = asyncio.create_task(ann.ask("Never sent."))
        await asyncio.sleep(0)
        asking.cancel()
        await asyncio.sleep(0)
        order = await ann.ask("Order.", reply=Order, otherwise=None)
        return {"unread": order is None, "named": ep.params.model == "gpu/small"}`,
    { params: { options: ['stag', 'hare'] } },
  );

  expect(
    lab.server.asked
      .filter(({ messages }) => messages.length === 1)
      .map(({ messages }) => messages[0].content),
  ).toEqual([
    expect.stringContaining('"stag" or "hare"'),
    expect.stringContaining('"hare" or "stag"'),
    expect.stringMatching(/^Mind.\n\nOrder/),
  ]);
  expect(await lab.measures('ordinary')).toEqual({ unread: 1, named: 1 });
});

test("a fork's arms do not share what a recorded function made of their replies, and a cut thought is played again", async () => {
  lab.server.script.fault = ({ messages }, response) =>
    messages.at(-1).content === 'Think.' &&
    sendJson(response, 200, {
      model: 'small-v1',
      choices: [{ message: { content: 'Well, if' }, finish_reason: 'length' }],
    });
  await lab.run(
    'graded',
    `
    async def episode(ep):
        ann = ep.agent("ann", memory=0)
        async for n in ep.rounds(2):
            if n == 1:
                await ann.ask("Think.")
        said = await ann.ask("Pick.", reply=int)

        @murmur.recorded
        def grade():
            return said
        return {"gap": said - await grade()}`,
    { params: { model: { name: 'gpu/small', think: true } } },
  );

  await runFork(lab.api, 'graded', {
    round: 2,
    agent: 0,
    reply: '777',
    branches: 1,
    name: 'regraded',
  });
  expect((await lab.table('regraded', 'measures')).map(({ value }) => value)).toEqual([0, 0]);
});

test('a recorded function may not change what its episode made, and bad code in a reply is no file', async () => {
  const { failures } = await lab.run(
    'changes',
    `
    import ast

    async def episode(ep):
        try:
            ast.parse(await ep.agent("ann").ask("Write code."))
        except SyntaxError:
            done = []

        @murmur.recorded
        def work():
            done.append(1)
        await work()`,
  );
  expect(failures).toMatchObject([
    { cause: expect.stringContaining('work changes an object that the episode made') },
  ]);
});
