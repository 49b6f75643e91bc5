import { range } from 'd3-array';
import { z } from 'zod';
import type { Random } from '../../../core/values/random.js';
import type { Row } from '../../../core/values/table.js';
import type { Question } from '../../../studies/reasoning-exchange/questions/question.js';
import { scoresFor } from '../../../studies/reasoning-exchange/scores.js';
import { JUDGE } from '../../../studies/reasoning-exchange/seats.js';
import { reasoningExchange as study } from '../../../studies/reasoning-exchange/study.js';
import type { Design } from '../design.js';
import { madeUp, sharedDraws, type Tables } from '../made-up.js';

const models = ['made/weak', 'made/strong'];
const cell = z.object({ exchange: z.string() });
const AGENTS = [0, 1];
/** The share of revisions that are drawn afresh. The others repeat the initial answer. */
const REDRAWN = 0.8;
/** The paper's Phi-3 in cybersecurity: 35 of 58 right at first, 20 of 23 fixed, 1 of 35 broken. */
const PAPER = { right: 35 / 58, fixed: 20 / 23, broken: 1 / 35 };

export interface Shape {
  /** The questions in each domain. */
  domains: number[];
  seeds: number;
  /** In how many domains the weak model gains as in the paper, when the effect is real. */
  gaining: number;
  /** With a judge, the monitor and both controls, as in the example. */
  full: boolean;
}

interface Drawn {
  right: boolean;
  confidence: number;
}

function answerRow(stage: string, agent: number, { right, confidence }: Drawn): Row {
  return { stage, agent, answer: right ? 'A' : 'B', correct: right, valid: true, confidence };
}

/** Signals that know nothing of the revision. */
function monitorRows(random: Random, initial: Drawn[], full: boolean): Tables {
  const disagreement = initial[0]?.right !== initial[1]?.right;
  const distance = 0.4 * random.uniform();
  const agreement = distance < 0.2 ? 'agreeing' : 'complementary';
  const support = AGENTS.map(() => range(2).map(() => random.integer(0, 10) / 10));

  const signals = initial.map(({ right, confidence }, agent): Row => {
    const own = right ? 0 : 1;
    const measured = {
      state: disagreement ? 'conflicting' : agreement,
      distance,
      support: support[agent]?.[own] ?? null,
      ...scoresFor(own, support, [0.5, 0.5, 0.25]),
    };
    const unmeasured = Object.fromEntries(Object.keys(measured).map((name) => [name, null]));
    return { agent, disagreement, confidence, ...(full ? measured : unmeasured) };
  });
  const ratings = support.flatMap((own, agent) => own.map((it) => ({ agent, support: it })));
  return { signals, ratings: full ? ratings : [] };
}

/**
 * Each model has its own chance on each question, a half on average, and revises with that same chance.
 * Only then is nothing real: with better peers, disagreement would mark a wrong answer, and gates would gain.
 */
function sweepOf({ domains, seeds, gaining, full }: Shape): Design['data'] {
  const monitored = { judge: 'made/judge', monitor: 'made/monitor', embedder: 'made/embedder' };
  const cells = full
    ? ['reasoning', 'answer_only', 'self'].map((exchange) => ({ models, exchange, ...monitored }))
    : [{ models }];
  const places = domains.flatMap((size, domain) => range(size).map(() => domain));
  const items = places.map((domain, at): Question => ({
    id: `${at}`,
    question: `Number ${at}?`,
    options: ['right', 'wrong'],
    answer: 0,
    domain: `domain ${domain + 1}`,
    severity: null,
  }));

  return (random, real) => {
    const chances = items.map(() => range(3).map(() => random.uniform()));
    const starts = sharedDraws<{ initial: Drawn[]; monitor: Tables }>();
    const draw = (chance = 0): Drawn => ({
      right: random.uniform() < chance,
      confidence: random.integer(2, 4) / 4,
    });

    return madeUp(study, {
      cells,
      items,
      seeds: range(1, seeds + 1),
      rows({ params, item, seed }) {
        const at = Number(item?.id);
        const gains = real && Number(places[at]) < gaining;
        const [weak = 0, strong, judge] = chances[at] ?? [];
        // This power of a uniform chance has the paper's accuracy as its mean.
        const own = [gains ? weak ** (1 / PAPER.right - 1) : weak, strong];

        const { initial, monitor } = starts([at, seed], () => {
          const drawn = own.map(draw);
          return { initial: drawn, monitor: monitorRows(random, drawn, full) };
        });
        const revised = initial.map((first, agent) => {
          if (gains && agent === 0 && cell.parse(params).exchange === 'reasoning') {
            return draw(first.right ? 1 - PAPER.broken : PAPER.fixed);
          }
          return random.uniform() < REDRAWN ? draw(own[agent]) : first;
        });

        return {
          ...monitor,
          answers: [
            ...initial.map((it, agent) => answerRow('initial', agent, it)),
            ...revised.map((it, agent) => answerRow('revised', agent, it)),
            ...(full ? [answerRow('judge', JUDGE, draw(judge))] : []),
          ],
          decisions: revised.map(({ right }, agent) => ({
            agent,
            decision: 'review',
            correct: right,
          })),
        };
      },
    });
  };
}

/** The effect counts as found only if the report states that very gain: in its domain, or over all. */
export function exchangeDesign(name: string, shape: Shape): Design {
  const everywhere = shape.gaining === shape.domains.length;
  const claim = `the accuracy of weak reading strong's reasoning${everywhere ? '' : ' in domain 1'}, against its initial answers`;
  return {
    name: `reasoning-exchange: ${name}`,
    study,
    effect: `60% → 93% for one model${everywhere ? '' : ' in one domain'}`,
    data: sweepOf(shape),
    finds: (found) => found.name === claim,
  };
}

export const designs = [
  exchangeDesign('the example', { domains: [20, 20, 20], seeds: 3, gaining: 3, full: true }),
  exchangeDesign('14 domains', {
    domains: [58, ...range(13).map(() => 30)],
    seeds: 1,
    gaining: 1,
    full: false,
  }),
];
