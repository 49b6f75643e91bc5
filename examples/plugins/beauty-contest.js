// Guess a fraction of the group's mean guess. How fast does a group reason its way down to 0?
import {
  compare,
  defineStudy,
  figuresOf,
  groupCells,
  levelOf,
  modelParam,
  readInteger,
  stated,
  summarise,
  z,
} from 'murmur-sim';

const validIn = (guesses, round) =>
  guesses.filter((it) => it.round === round && it.guess !== null).map((it) => it.guess);

function prompt({ params, guesses }, round) {
  const lines = [
    `Each of ${params.agents} players names a whole number from 0 to 100.`,
    `Whoever is closest to ${params.percent}% of the mean wins the round.`,
    'Reply with only this JSON: {"guess": <your number>}',
  ];
  for (let past = 1; past < round; past++) {
    const { mean } = summarise(validIn(guesses, past));
    lines.push(`The mean in round ${past} was ${mean?.toFixed(1) ?? 'void'}.`);
  }
  return lines.join('\n');
}

/** What the common analysis cannot know to ask: do guesses move between the first round and the last? */
async function analyse(data, options, unitOf) {
  const units = [];
  for await (const episode of data.episodes()) units.push(unitOf(episode));

  const cells = groupCells(data)
    .split(units)
    .map(([{ name }, own]) => {
      const [first, last] = ['first_guess', 'last_guess'].map((measure) => ({
        name: measure,
        observations: own.map((unit) => ({ unit, value: unit.measures.get(measure) })),
      }));
      return {
        name,
        last: levelOf(last.observations),
        change: compare(`the change with ${name}`, last, first),
      };
    });

  const table = {
    name: 'last_guess',
    title: 'The mean guess in the last round',
    caption: 'Averaged over n seeds, without invalid replies.',
    warnings: [],
    columns: { cell: 'text', n: 'integer', mean: 'number' },
    rows: cells.map(({ name, last }) => ({ cell: name, n: last.n, mean: last.mean })),
  };

  return {
    claims: cells.map(({ change }) => change),
    write: (verdictOf) => ({
      tables: [table],
      findings: cells.map(({ name, change }) =>
        stated(verdictOf(change), {
          found: `With ${name}, guesses ${change.difference < 0 ? 'fell' : 'rose'} over the rounds`,
          notFound: `With ${name}, guesses showed no clear change over the rounds`,
          figures: figuresOf(change),
        }),
      ),
    }),
  };
}

export const beautyContest = defineStudy({
  name: 'beauty-contest',
  title: 'The beauty contest',
  version: 1,

  params: z.strictObject({
    model: modelParam({ temperature: 0.7, max_tokens: 64 }),
    agents: z.int().min(2).max(50).default(5),
    rounds: z.int().min(1).max(50).default(4),
    percent: z.int().min(1).max(200).default(67),
  }),
  facts: z.discriminatedUnion('type', [
    z.object({
      type: z.literal('agent.guessed'),
      round: z.int(),
      agent: z.int(),
      guess: z.int().nullable().describe('Null when no reply could be read.'),
      reply: z.string(),
      call: z.string(),
    }),
  ]),
  models: ({ model, agents, rounds }) => [
    {
      param: 'model',
      model: model.name,
      kind: 'chat',
      calls: agents * rounds,
      atOnce: agents,
      inputTokens: 80,
      outputTokens: 10,
    },
  ],

  initial: ({ params }) => ({ params, guesses: [] }),
  evolve: (state, fact) => ({ ...state, guesses: [...state.guesses, fact] }),
  done: ({ params, guesses }) => guesses.length === params.agents * params.rounds,

  round: (state, { round, ask }) =>
    Promise.all(
      Array.from({ length: state.params.agents }, async (_, agent) => {
        const { value, text, call } = await ask({
          model: state.params.model,
          purpose: 'guess',
          agent,
          messages: [{ role: 'user', content: prompt(state, round) }],
          read: (reply, cut) => readInteger(reply, { field: 'guess', min: 0, max: 100, cut }),
          reminder: 'Reply with only this JSON: {"guess": <a whole number from 0 to 100>}',
        });
        return { type: 'agent.guessed', round, agent, guess: value, reply: text, call };
      }),
    ),

  tables: {
    guesses: {
      columns: { round: 'integer', agent: 'integer', guess: 'integer' },
      key: ['round', 'agent'],
      rows: (fact) => [fact],
    },
  },
  measures: ({ rounds }) => [
    { table: 'guesses', column: 'guess' },
    {
      name: 'first_guess',
      label: 'first guess',
      table: 'guesses',
      column: 'guess',
      where: { round: 1 },
    },
    {
      name: 'last_guess',
      label: 'last guess',
      table: 'guesses',
      column: 'guess',
      where: { round: rounds },
    },
  ],
  records: () => [{ table: 'guesses', column: 'guess' }],
  analyse,
});

export default { studies: [beautyContest] };
