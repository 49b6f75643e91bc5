// GAMES=Chess-v0,Nim-v0 plays those games of TextArena in place of the usual few.
import { spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { join } from 'node:path';
import { sum } from 'd3-array';
import { freePort } from '../../scripts/stack/free-port.js';
import { run } from '../../scripts/stack/run.js';
import { ROOT, until } from '../support/murmur.js';
import { openLab, type Lab } from './episodes.js';

let lab: Lab;
beforeAll(async () => (lab = await openLab()), 600_000);
afterAll(() => lab?.close());
beforeEach(() => lab.server.reset());

const ARENA = process.env.GAMES?.split(',') ?? ['IndianPoker-v0', 'LiarsDice-v0', 'PigDice-v0'];

test('games that are interleaved and resumed end as they do in a plain loop', async () => {
  const file = join(ROOT, 'tests/python/games.py');
  const game = [...ARENA.map((name) => `ta:${name}`), 'pz:tictactoe', 'os:leduc_poker'];
  const { MURMUR_PYTHON, PYTHONPYCACHEPREFIX } = lab.space.env;
  const env = { PYTHONHASHSEED: '0', PYTHONPYCACHEPREFIX };
  const plain = JSON.parse(
    (await run(MURMUR_PYTHON, [file, ...game], { env })).trim().split('\n').at(-1),
  );

  lab.server.script.chat = ({ messages: [{ content }] }) => {
    const moves = content.match(/\[(?!GAME|Player)[ -Z^-~]{1,30}\]/g)?.slice(-20) ?? ['[0]'];
    return moves[hash('sha256', content, 'buffer')[0] % moves.length];
  };
  const keys = { python: file, seeds: 3, grid: { game } };
  const stretch = Math.ceil(
    sum(Object.values(plain), ({ moves }) => moves) / (process.env.GAMES ? 100 : 3),
  );
  const resumed = new Set();

  // Each run starts new hosts, which have to play what was under way again.
  for (let calls = stretch; ; calls += stretch) {
    const { state, failures } = await lab.run('games', null, { ...keys, limits: { calls } });
    expect(failures).toEqual([]);
    if (state === 'complete') break;

    const { episodes } = await lab.api.episodes('games', { limit: 1000 });
    for (const { status, rounds, labels } of episodes)
      if (status === 'pending' && rounds > 0) resumed.add(labels.game);
  }
  expect(resumed.size).toBeGreaterThan(0);
  if (process.env.GAMES)
    console.log(`${resumed.size} of ${game.length} games were resumed in mid-game`);

  const played = {};
  for (const { game, seed, measure, value } of await lab.table('games', 'measures'))
    played[`${game} ${seed}`] = { ...played[`${game} ${seed}`], [measure]: value };
  expect(played).toEqual(plain);
}, 600_000);

test("the example uses a real MCP server's tool, once", async () => {
  const port = await freePort();
  const program = `
from mcp.server import MCPServer
server = MCPServer("library", log_level="ERROR")

@server.tool()
def search(query: str) -> str:
    print("searched", flush=True)
    return f"4 books on {query}"

server.run("streamable-http", host="127.0.0.1", port=${port})`;
  const { MURMUR_PYTHON, PYTHONPYCACHEPREFIX } = lab.space.env;
  const mcp = spawn(MURMUR_PYTHON, ['-c', program], { env: { PYTHONPYCACHEPREFIX } });
  let printed = '';
  mcp.stdout.on('data', (part) => (printed += part));

  try {
    const url = (lab.space.env.MCP_URL = `http://127.0.0.1:${port}/mcp`);
    await until('the server listens', () => fetch(url, { method: 'DELETE' }).catch(() => false));
    lab.server.script.calls = ({ tools, messages }) =>
      tools && messages.length === 1
        ? [{ name: tools[0].name, arguments: { query: 'starlings' } }]
        : [];
    lab.server.script.chat = ({ messages }) => `{"answer": ${parseInt(messages.at(-1).content)}}`;

    const python = join(ROOT, 'examples/python/mcp_tool.py');
    await lab.run('mcp', null, { python });
    await lab.run('mcp-again', null, { python, reuse: ['mcp'] });

    expect(await lab.table('mcp', 'tool_calls')).toMatchObject([
      { tool: 'search', result: '4 books on starlings' },
    ]);
    expect(await lab.measures('mcp-again')).toEqual({ count: 4 });
    expect(printed.match(/searched/g)).toHaveLength(1);
  } finally {
    mcp.kill('SIGKILL');
  }
});
