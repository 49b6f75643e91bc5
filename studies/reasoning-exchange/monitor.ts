import { mean, sum } from 'd3-array';
import { markedIfCut } from '../../core/replies/ending.js';
import type { RoundContext } from '../../core/study/question.js';
import type { Asker } from './ask.js';
import type { FactOf, Signals } from './facts.js';
import { indexOf } from './lettering.js';
import type { Params } from './params.js';
import { reasoningIn } from './read-reply.js';
import { scoresFor, settled } from './scores.js';
import { seatAt } from './seats.js';
import type { State } from './state.js';

const UNSCORED = { conflict: null, score: null, margin: null, top_score: null };

/** The monitor's models that an episode calls. A live gate pays only for what it reads. */
export function instrumentsOf(params: Params): Pick<Params, 'embedder' | 'monitor'> {
  const { gate, embedder, monitor } = params;
  if (gate === 'always') return { embedder, monitor };
  return { embedder: null, monitor: gate === 'support' ? monitor : null };
}

/** Measures the initial answers, before any model has seen another's. */
export async function monitor(
  { episode: { params }, given }: State,
  asker: Asker,
  { embed }: RoundContext,
): Promise<{ ratings: FactOf<'reasoning.rated'>[]; signals: FactOf<'signals.measured'>[] }> {
  const { embedder, monitor: rater } = instrumentsOf(params);
  const reasonings = given.flatMap(({ agent, answer, reply, cut }) => {
    const text = answer === null ? null : reasoningIn(reply);
    return text === null ? [] : [{ agent, text, cut }];
  });

  // Sorted, so that the call does not depend on who sits where.
  const texts = [...new Set(reasonings.map(({ text }) => text))].sort();
  const [vectors, ratings] = await Promise.all([
    embedder && reasonings.length > 1 ? embed({ model: embedder, purpose: 'embed', texts }) : [],
    Promise.all(
      reasonings.flatMap(({ agent, text, cut }) =>
        rater ? [asker.rate(rater, seatAt(params, agent), markedIfCut(text, cut))] : [],
      ),
    ),
  ]);

  const vectorOf = new Map(reasonings.map((r) => [r.agent, vectors[texts.indexOf(r.text)]]));
  const support = ratings.map((rating) => rating.support).filter((rating) => rating !== null);
  const allRated = support.length === given.length;

  const signals = given.map(({ agent, answer, confidence }): FactOf<'signals.measured'> => {
    const own = answer === null ? null : indexOf(answer);
    const peers = given.filter((peer) => peer.agent !== agent && peer.answer !== null);
    const comparable = own !== null && peers.length > 0;

    const disagreement = comparable ? peers.some((peer) => peer.answer !== answer) : null;
    const distance =
      mean(peers, (peer) => distanceOf(vectorOf.get(agent), vectorOf.get(peer.agent))) ?? null;
    const rating = ratings.find((entry) => entry.agent === agent)?.support;

    return {
      type: 'signals.measured',
      agent,
      state: stateOf(disagreement, distance, params),
      disagreement,
      confidence,
      distance,
      support: own === null ? null : (rating?.[own] ?? null),
      ...(own !== null && allRated ? scoresFor(own, support, params.weights) : UNSCORED),
    };
  });
  return { ratings, signals };
}

/** 1 − cosine; undefined when a vector is missing or has no direction. */
function distanceOf(a: number[] = [], b: number[] = []): number | undefined {
  const dot = (x: number[], y: number[]): number => sum(x, (value, at) => value * (y[at] ?? 0));
  const lengths = Math.sqrt(dot(a, a) * dot(b, b));
  return lengths > 0 ? settled(1 - dot(a, b) / lengths) : undefined;
}

function stateOf(
  disagreement: boolean | null,
  distance: number | null,
  params: Params,
): Signals['state'] {
  if (disagreement) return 'conflicting';
  if (disagreement === null || distance === null) return null;
  return distance < params.agreement_distance ? 'agreeing' : 'complementary';
}
