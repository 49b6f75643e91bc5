import { setMaxListeners } from 'node:events';
import { givenUpAmong } from '../../adapters/postgres/episodes.js';
import { Halt } from '../calls/guard.js';
import type { Context } from '../context.js';
import { repeat, type Repeating } from '../repeat.js';

export interface GivenUpWatch extends Repeating {
  /** The signal fires, with a Halt, if the episode is abandoned or its sweep removed meanwhile. */
  during<T>(episode: number, play: (givenUp: AbortSignal) => Promise<T>): Promise<T>;
}

/** A round hears of an episode's end only when it commits, which one whose call hangs never does. */
export function watchGivenUp({ db, log, timing }: Context): GivenUpWatch {
  const playing = new Set<{ episode: number; controller: AbortController }>();

  async function look(): Promise<number> {
    const watched = [...playing];
    const episodes = watched.map(({ episode }) => episode);
    const givenUp = new Set(episodes.length > 0 ? await givenUpAmong(db, episodes) : []);

    for (const { episode, controller } of watched) {
      if (givenUp.has(episode)) controller.abort(new Halt('done'));
    }
    return timing.renewal;
  }

  return {
    ...repeat('looking for abandoned episodes', log, look),

    during(episode, play) {
      const entry = { episode, controller: new AbortController() };
      setMaxListeners(0, entry.controller.signal);
      playing.add(entry);
      return play(entry.controller.signal).finally(() => playing.delete(entry));
    },
  };
}
