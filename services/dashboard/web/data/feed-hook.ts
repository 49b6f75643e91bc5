import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { createFeed, type Feed, type FeedState, type Rest, type Revision } from './feed.js';

export type Watched<T> = FeedState<T> & Pick<Feed<T>, 'refresh'>;

export interface Wanted {
  path: string;
  /** By default it is asked for once. */
  revision?: Revision;
  /** Tells apart things that had the same path, such as two sweeps of one name. */
  scope?: string;
}

const KEPT = 20;

/** A hook for one kind of answer. It keeps the latest few, so that going back is instant. */
export function feedHook<T, Args extends unknown[]>(
  load: (path: string) => Promise<T>,
  wanted: (...args: Args) => Wanted,
  rest?: Rest,
): (...args: Args) => Watched<T> {
  const feeds = new Map<string, Feed<T>>();

  return (...args) => {
    const { path, revision = 'once', scope = '' } = wanted(...args);
    const key = `${scope} ${path}`;
    const feed = feeds.get(key) ?? createFeed(() => load(path), rest);
    feeds.delete(key);
    feeds.set(key, feed);
    for (const old of [...feeds.keys()].slice(0, -KEPT)) feeds.delete(old);

    const [, redraw] = useState({});
    useLayoutEffect(() => feed.watch(revision, () => redraw({})), [feed, revision]);
    return { ...feed.state, refresh: feed.refresh };
  };
}

/** Keeps the last answer until that to a new question has come, so that the page and its focus stay. */
export function useLatest<T>(feed: Watched<T>): Watched<T> & { isStale: boolean } {
  const latest = useRef<T | undefined>(undefined);
  if (feed.data !== undefined || feed.error) latest.current = feed.data;
  return { ...feed, data: latest.current, isStale: feed.data === undefined };
}
