// Sweeps that are large in one way each: in their listeners, their text or their episodes.
import { resolve } from 'node:path';
import { inArena, type Run } from './arena.js';
import { embeddedOn } from './contenders.js';
import { costsOf } from './costs.js';
import { storedBytes } from './stored-bytes.js';

const model = 'gpu/bench';
const SPEECH = 2000;
const run = 'run bench.json';
const verify = 'verify bench';

const TALKS = {
  protocol: {
    protocol: {
      rounds: 3,
      roles: { speaker: { count: 100 } },
      each_round: [
        {
          ask: 'all',
          prompt:
            '{% for m in heard %}Agent {{ m.agent }}: {{ m.say }}\n{% endfor %}Round {{ round }}. Speak.',
          reply: { say: { type: 'text', to: 'all' } },
        },
      ],
    },
  },
  python: { python: resolve('scripts/bench/talk.py') },
};

/** 100 agents speak to all for 3 rounds. */
export function talk(form: keyof typeof TALKS): Run {
  return inArena({ speech: SPEECH, watch: false }, async (arena) => {
    const params = { model };
    const entrant = await embeddedOn(arena, { name: 'bench', seeds: 16, params, ...TALKS[form] });
    const figures = await costsOf(arena, entrant, {
      run,
      verify,
      export: 'export bench turns --out turns.csv',
      archive: 'archive bench --out bench.gz',
    });

    const { calls } = await arena.stats();
    return { 'bytes/byte of replies': (await storedBytes(arena)) / (calls * SPEECH), ...figures };
  });
}

function numbers(agents: number, rounds: number, prompt: string): object {
  const reply = { guess: { type: 'integer', min: 0, max: 100, to: 'all' } };
  const roles = { player: { count: agents } };
  return { rounds, roles, each_round: [{ ask: 'all', prompt, reply }] };
}

/** As many agents as a protocol may have, of whom each reads every other's number. */
export const allHearAll = inArena({ varied: true, watch: false }, async (arena) => {
  const prompt = '{% for m in heard %}Agent {{ m.agent }}: {{ m.guess }}\n{% endfor %}Guess.';
  const sweep = { name: 'bench', params: { model }, protocol: numbers(1000, 3, prompt) };
  return costsOf(arena, await embeddedOn(arena, sweep), { plan: 'plan bench.json', run, verify });
});

export const oneCallEpisodes = inArena({ varied: true, watch: false }, async (arena) => {
  const protocol = numbers(1, 1, 'Guess.');
  const entrant = await embeddedOn(arena, {
    name: 'bench',
    seeds: 10_000,
    params: { model },
    protocol,
  });
  return costsOf(arena, entrant, {
    run,
    verify,
    turns: 'export bench turns --out turns.csv',
    calls: 'export bench calls --out calls.csv',
  });
});
