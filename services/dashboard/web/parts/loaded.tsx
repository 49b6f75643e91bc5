import type { ComponentChildren, VNode } from 'preact';
import type { Watched } from '../data/feed-hook.js';
import { Notice } from './notice.js';

interface Props<T> {
  feed: Watched<T>;
  waiting?: string;
  children(data: T): ComponentChildren;
}

/** A feed's data, or that it is on its way, or why it is missing or out of date. */
export function Loaded<T>({ feed, waiting = 'Loading…', children }: Props<T>): VNode {
  const { data, error, loading, refresh } = feed;

  return (
    <>
      {error && (
        <Notice tone="bad">
          <strong>{data === undefined ? 'This cannot be shown' : 'This is out of date'}: </strong>
          {error.message}.{' '}
          <button aria-disabled={loading} onClick={() => loading || refresh()}>
            Try again
          </button>
        </Notice>
      )}
      {data === undefined && !error && (
        <p class="empty waiting" role="status">
          {waiting}
        </p>
      )}
      {data !== undefined && children(data)}
    </>
  );
}
