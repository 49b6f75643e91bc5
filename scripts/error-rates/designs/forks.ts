import { cross, range, sum } from 'd3-array';
import { z } from 'zod';
import type { Call, Reply } from '../../../core/calls/call.js';
import { episodeOf, type Episode } from '../../../core/episode/episode.js';
import { scripted } from '../../../core/episode/rehearse.js';
import { runRound } from '../../../core/episode/round.js';
import { isModelReplied } from '../../../core/events/episode-facts.js';
import { branchEpisode } from '../../../core/fork/branches.js';
import { armsOf, forkedCell } from '../../../core/fork/treat.js';
import type { Treatment } from '../../../core/fork/treatment.js';
import type { Study } from '../../../core/study/study.js';
import { randomFrom, type Random } from '../../../core/values/random.js';
import { tryReply } from '../../../engine/forks/trial.js';
import type { Design } from '../design.js';
import { madeUpFork, PARENT_CELL, parentOf, type MadeUpParent } from '../made-up-fork.js';
import { sharedDraws } from '../made-up.js';
import { measuredStudy } from '../measured-study.js';

const study = measuredStudy('outcome');
const ROUNDS = 6;

const skewed = (random: Random): number => Math.exp(random.normal(0, 0.7));
const isTreatment: Design['finds'] = ({ name }) => name.includes('arm=treated');

interface Shape {
  items?: number;
  seeds: number;
  branches: number;
}

/** The treatment helps some items, or else some parents, and harms others, even where its mean effect is 0. */
function treating(name: string, size: number, { items, seeds, branches }: Shape): Design {
  const places = cross(items ? range(items).map(String) : [null], range(1, seeds + 1));

  return {
    name,
    study,
    effect: `${size}, beside skewed noise with an SD of 1`,
    data(random, real) {
      const shared = sharedDraws<number>();
      const parents = places.map(([item, seed]): MadeUpParent => {
        const past = random.normal(0, 3);
        const own = places.length > 1 ? shared([item ?? seed], () => random.normal(0, 1)) : 0;
        const effect = (real ? size : 0) + own;
        return {
          parent: parentOf({ item, seed, rounds: ROUNDS, outcome: past }),
          outcomeOf: ({ arm }) => past + skewed(random) + (arm === 'treated' ? effect : 0),
        };
      });
      return madeUpFork(armsOf('parent', 3, {}), parents, branches);
    },
    finds: isTreatment,
  };
}

/** In its one round, three agents speak in turn, and each hears those before it. */
const speaking: Study = {
  ...study,
  facts: z.object({ type: z.string() }),
  async round(_, { ask }) {
    const said: string[] = [];
    for (const agent of range(3)) {
      const { text } = await ask({
        model: { name: 'made/up', temperature: 1, max_tokens: 10 },
        purpose: 'say',
        agent,
        messages: [{ role: 'user', content: said.join('\n') }],
        read: (reply) => reply,
        reminder: '',
      });
      said.push(text);
    }
    return [];
  },
};

/** This one is played, since what can go wrong lies in which calls a branch draws anew. */
const laterSpeakers: Design = {
  name: 'fork-later-speakers',
  study,
  effect: '2, beside two speakers’ skewed noise with an SD of 1 each',
  async data(random, real) {
    const seed = random.integer(1, 2 ** 30);
    const reply = { agent: 0, purpose: 'say', text: real ? 'More!' : 'Well.' };
    const treatments = armsOf('parent', 1, { reply });

    // As a model does, it draws otherwise after any change to its prompt.
    async function replier({ hash, body, forced }: Call): Promise<Reply> {
      return forced ?? scripted(String(skewed(randomFrom(hash)) + Number(body.includes('More!'))));
    }
    async function outcomeOf(episode: Episode): Promise<number> {
      const setting = { study: speaking, cell: PARENT_CELL, episode, round: 1 };
      const { facts } = await runRound(setting, null, replier);
      return sum(facts.filter(isModelReplied), (it) => (it.agent === 0 ? 0 : Number(it.reply)));
    }

    const outcome = await outcomeOf(episodeOf(PARENT_CELL, null, seed));
    const parent = parentOf({ item: null, seed, rounds: 1, outcome });
    const cell = forkedCell(PARENT_CELL, treatments[1]);
    const treated = { cell, episode: branchEpisode(cell, null, { parent, number: 1 }) };
    const trial = { study: speaking, round: 1, past: [], calls: new Map() };
    parent.preceding = [await tryReply(trial, treated, reply)];

    const only: MadeUpParent = {
      parent,
      outcomeOf: (_, own, branch) => outcomeOf(branchEpisode(own, null, branch)),
    };
    return madeUpFork(treatments, [only], 10);
  },
  finds: isTreatment,
};

const resamplings = range(1, ROUNDS + 1).map((round): Treatment => ({
  sweep: 'parent',
  round,
  resampled: round,
  arm: null,
}));

/** The last round settles the noise. No other settles anything, unless a coin is tossed in round 2. */
function everyRound(name: string, size: number, { seeds, branches }: Shape): Design {
  return {
    name,
    study,
    effect: `a coin in round 2 adds ${size} or nothing, beside skewed noise with an SD of 1`,
    data(random, real) {
      const toss = (): number => (real && random.uniform() < 0.5 ? size : 0);
      const parents = range(1, seeds + 1).map((seed): MadeUpParent => {
        const coin = toss();
        return {
          parent: parentOf({ item: null, seed, rounds: ROUNDS, outcome: coin + skewed(random) }),
          outcomeOf: ({ round }) => (round > 2 ? coin : toss()) + skewed(random),
        };
      });
      return madeUpFork(resamplings, parents, branches);
    },
    finds: ({ name }) => name.includes('round 2'),
    isTrue: ({ name }) => name.includes(`round ${ROUNDS}`),
  };
}

export const designs = [
  treating('fork-one-parent', 1.5, { seeds: 1, branches: 10 }),
  laterSpeakers,
  treating('fork-many-parents', 1.5, { seeds: 10, branches: 4 }),
  treating('fork-items', 2, { items: 6, seeds: 10, branches: 1 }),
  everyRound('fork-every-round', 4, { seeds: 20, branches: 4 }),
  everyRound('fork-every-round-one-parent', 4, { seeds: 1, branches: 30 }),
];
