import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { ModelReplied } from '../../core/events/episode-facts.js';
import { entriesOf, extended, type Chain } from '../../core/values/chain.js';
import type { PythonFact } from './facts.js';

type Played = PythonFact | ModelReplied;

/** All that is needed to play the code again. The episode's own state is in a host, if anywhere. */
export interface State {
  /** Each finished round, compressed, since it is read only if a host loses the episode. */
  past: Chain<string>;
  current: Chain<Played>;
  /** Under which a host keeps it after the last round. */
  trail: string | undefined;
  done: boolean;
}

export function initial(): State {
  return { past: undefined, current: undefined, trail: undefined, done: false };
}

export function evolve({ past, current, trail, done }: State, fact: Played): State {
  const round = extended(current, fact);
  if (fact.type !== 'round.ended')
    return { past, current: round, trail, done: done || fact.type === 'episode.returned' };

  // As text, since a small Buffer would hold on to all of zlib's larger one.
  const packed = deflateRawSync(JSON.stringify(entriesOf(round)), { level: 1 }).toString('base64');
  return { past: extended(past, packed), current: undefined, trail: fact.trail, done };
}

export interface PastRound {
  round: number;
  replies: ModelReplied[];
  facts: PythonFact[];
}

export function* pastRounds({ past }: State): Generator<PastRound> {
  for (const [at, packed] of entriesOf(past).entries()) {
    const all: Played[] = JSON.parse(inflateRawSync(Buffer.from(packed, 'base64')).toString());
    yield {
      round: at + 1,
      replies: all.filter((fact) => fact.type === 'model.replied'),
      facts: all.filter((fact) => fact.type !== 'model.replied'),
    };
  }
}
