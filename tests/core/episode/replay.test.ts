import { z } from 'zod';
import { modelParam } from '../../../core/calls/model.js';
import { labelCells } from '../../../core/cells/cell-labels.js';
import { episodeOf } from '../../../core/episode/episode.js';
import { rehearse, scripted } from '../../../core/episode/rehearse.js';
import { replayEpisode } from '../../../core/episode/replay.js';
import { upcastDefinition } from '../../../core/events/upcast.js';
import { readInteger } from '../../../core/replies/readers.js';
import { definitionFrom } from '../../../core/sweep/definition.js';

/** Two rounds, in each of which an agent names a number. */
function counting({
  read = (text) => Number(/\d+/.exec(text)?.[0]),
  ask = 'A number?',
  times = 1,
  params = {},
  fields = {},
} = {}) {
  return {
    params: z.strictObject({ model: modelParam({ temperature: 0, max_tokens: 9 }), ...params }),
    facts: z.object({ type: z.literal('number.named'), value: z.number(), ...fields }),
    initial: ({ params }) => ({ params, values: [] }),
    evolve: (state, { value }) => ({ ...state, values: [...state.values, value] }),
    done: ({ values }) => values.length === 2,
    async round({ params, values }, context) {
      const messages = [{ role: 'user', content: `${ask} So far: ${values}` }];
      const { value } = await context.ask({
        model: params.model,
        purpose: 'name',
        messages,
        read,
        reminder: 'Just the number.',
      });
      return [{ type: 'number.named', value: value * times }];
    },
  };
}

async function stored(reply = '3, no, 4') {
  const rehearsal = { cells: [{ model: 'gpu/small' }], seeds: [1], script: () => reply };
  const [{ cell, facts, calls }] = await rehearse(counting(), rehearsal);
  const log = JSON.parse(JSON.stringify(facts));
  const rounds = [log.slice(0, 3), log.slice(3)];
  const replies = new Map(calls.map((call) => [call.hash, { ...call, reply: scripted(reply) }]));

  function replay(study) {
    const definition = upcastDefinition(study, definitionFrom([{ type: 'cell.added', ...cell }]));
    const now = definition.cells.get(cell.id);
    return replayEpisode({ study, cell: now, episode: episodeOf(now, null, 1) }, [
      { rounds, calls: replies },
    ]);
  }
  return { cell, rounds, replay };
}

const lastNumber = (text) => Number(text.at(-1));

test('a parameter and a field that a study gains take their defaults, under the same ids', async () => {
  const grown = counting({
    params: { tone: z.string().default('plain') },
    fields: { unit: z.string().default('m') },
  });
  const { cell, replay } = await stored();
  expect(await replay(grown)).toEqual([]);

  const added = {
    id: 'later',
    params: { ...cell.params, tone: 'plain', model: { ...cell.params.model, name: 'gpu/large' } },
  };
  const { cells } = upcastDefinition(
    grown,
    definitionFrom([cell, added].map((one) => ({ type: 'cell.added', ...one }))),
  );
  expect(cells.get(cell.id)).toMatchObject({ id: cell.id, params: { tone: 'plain' } });
  expect(labelCells([...cells.values()]).axes).toEqual(['model']);
});

test('a mended reader lists the rounds that it reads differently, each from the state that was committed', async () => {
  const { replay } = await stored();
  expect(await replay(counting({ read: lastNumber }))).toEqual(
    [1, 2].map((round) => ({
      round,
      difference: expect.stringMatching(/"3, no, 4".*"value":3.*"value":4/),
    })),
  );
});

test('a round whose prose is no longer read stands, though its re-ask was never made', async () => {
  const { replay } = await stored('I will give 12.');
  const read = (text) => readInteger(text, { field: 'value' });

  expect(await replay(counting({ read }))).toEqual(
    [1, 2].map((round) => ({
      round,
      difference: expect.stringMatching(/"I will give 12\.".*has no stored reply/),
    })),
  );
});

test('a changed prompt or rule is no mended reader, even beside one', async () => {
  const { replay } = await stored();
  await expect(replay(counting({ times: 2 }))).rejects.toThrow('differs from its replay');
  await expect(replay(counting({ ask: 'A digit?', read: lastNumber }))).rejects.toThrow(
    'no stored reply',
  );
});

test.each([
  ['a fact', 2, { value: 9 }],
  ['a reply', 1, { reply: '5, no, 4' }],
])('%s that was altered in the log is damage', async (_, at, change) => {
  const { rounds, replay } = await stored();
  Object.assign(rounds[0][at], change);
  await expect(replay(counting())).rejects.toThrow('round 1 in the log differs');
});

test('in a log without readings, a plain reply cannot explain a difference', async () => {
  const [prose, plain] = [await stored(), await stored('{"value": 3}')];
  for (const fact of [prose, plain].flatMap(({ rounds }) => rounds.flat())) delete fact.reading;
  plain.rounds[0][2].value = 9;

  expect(await prose.replay(counting())).toEqual([]);
  expect(await prose.replay(counting({ read: lastNumber }))).toHaveLength(2);
  await expect(plain.replay(counting())).rejects.toThrow('differs from its replay');
});
