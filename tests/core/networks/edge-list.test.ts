import { planned } from '../../support/planned.js';

async function linksIn(name: string, content: string, options = 'directed: false') {
  const sweep = `study: network-games\nparams: { agents: 3, topology: { file: ${name}, ${options} } }`;
  const { refusal, cells } = await planned({ 's.yaml': sweep, [name]: content });
  return refusal ?? cells[0].topology.join(' ');
}

test.each([
  ['e.csv', 'source,target\n0,1\n1,2'],
  ['e.csv', '0,1\n1,0\n2,1'],
  ['e.csv', 'Weight;To;From\n5;1;0\n3;2;1'],
  ['e.csv', 'source,target\nAda Lee,Bo\nBo,Cy'],
  ['e.json', '[[0, 1], [1, 2]]'],
  ['e.json', '[{"source": 0, "target": 1}, {"source": 1, "target": 2}]'],
  ['e.edgelist', "0 1 {}\n1 2 {'weight': 3, 'kind': 'a'}\n"],
  ['e.txt', '# FromNodeId\tToNodeId\n0\t1\n1\t2\n'],
  ['e.edges', '% a line\n0 1 0.5\n1 2 2.0'],
])('%s with %j is a line of three', async (name, content) => {
  expect(await linksIn(name, content)).toBe('0,1 1,0 1,2 2,1');
});

test('a directed edge has its first node observe the second, and nodes may count from 1', async () => {
  expect(await linksIn('e.txt', '1 2\n3 2', 'directed: true, first: 1')).toBe('0,1 2,1');
});

test.each([
  ['0,1\n2,2', /^e.csv:2: this edge links a node to itself/],
  ['0,1\n1,2x', /^e.csv:2: the node "2x" is no whole number/],
  ['Ada,Bo\nBo,Cy', /^e.csv:1: this row may be a header or an edge/],
  ['0,1,1,0\n1,0,0,1', /^e.csv:1: this row is no pair/],
  ['0,1\n1,3', /is not among the agents, 0 to 2/],
])('the edges %j are refused', async (content, message) => {
  expect(await linksIn('e.csv', content)).toMatch(message);
});

describe("a protocol's network", () => {
  const withNetwork = (network: string) =>
    planned({
      's.yaml': `protocol:
  network: ${network}
  seating: fixed
  roles: { a: { count: 3, model: gpu/m, vars: { peers: neighbours.agent } } }
  each_round: [{ ask: all, when: me.agent == 1, prompt: '{{ me.peers }}', reply: { say: { type: text } } }]`,
      'e.csv': 'source,target\n0,1\n1,2',
      'e.txt': '0 1\n1 2',
    });

  test('can be an edge list', async () => {
    expect((await withNetwork('{ file: e.csv, directed: false }')).prompts).toEqual(['[0, 2]']);
    expect((await withNetwork('{ file: e.txt, directed: true }')).prompts).toEqual(['[2]']);
  });

  test.each(['e.csv', 'e.txt'])('is not guessed to have a direction in %s', async (name) => {
    expect((await withNetwork(`{ file: ${name} }`)).refusal).toMatch(
      /protocol.network: .*directed: false/,
    );
  });
});
