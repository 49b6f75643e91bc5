import { ApiError, asApiError } from './request.js';

/** The bounds of the rest between two requests, in milliseconds. */
export type Rest = [shortest: number, longest: number];

/** A quick request that had to wait behind a slow one must not freeze its view for long. */
const USUAL_REST: Rest = [1000, 10_000];
/** What is shown as live is marked as out of date when its next answer takes this long. */
const OVERDUE_SECONDS = 8;
const HIDDEN_REST_MS = 1000;
/** Resting this many times as long as an answer took holds a feed to a sixth of the server's time. */
const REST_FACTOR = 5;

export interface FeedState<T> {
  /** The last good answer, which a passing error leaves in place. */
  data?: T | undefined;
  error?: ApiError | undefined;
  loading: boolean;
}

/** When to ask again: `live` for ever, any other value when it differs from the last one asked for. */
export type Revision = string;

/** Something that the server knows, asked for by one request at a time. */
export interface Feed<T> {
  state: FeedState<T>;
  /** Keeps it up to date until the returned function is called. */
  watch(revision: Revision, onChange: () => void): () => void;
  /** Asks without resting first. */
  refresh(): Promise<void>;
}

export function createFeed<T>(load: () => Promise<T>, [shortest, longest] = USUAL_REST): Feed<T> {
  const watchers = new Set<() => void>();
  let wanted: Revision | undefined;
  let asked: Revision | undefined;
  let restUntil = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let queue = Promise.resolve();
  let queued = 0;

  function update(state: FeedState<T>): void {
    feed.state = state;
    for (const onChange of watchers) onChange();
  }

  async function ask(): Promise<void> {
    const started = Date.now();
    asked = wanted;
    update({ ...feed.state, loading: true });

    const overdue = setTimeout(() => {
      if (asked !== 'live') return;
      const error = new ApiError(
        0,
        `the server has not answered for over ${OVERDUE_SECONDS} seconds`,
      );
      update({ ...feed.state, error });
    }, OVERDUE_SECONDS * 1000);

    try {
      update({ data: await load(), loading: false });
    } catch (cause) {
      const error = asApiError(cause);
      update({ data: error.isPassing ? feed.state.data : undefined, error, loading: false });
    }
    clearTimeout(overdue);
    const rest = REST_FACTOR * (Date.now() - started);
    restUntil = Date.now() + Math.min(longest, Math.max(shortest, rest));
  }

  function refresh(): Promise<void> {
    clearTimeout(timer);
    queued++;
    queue = queue.then(ask).then(() => {
      queued--;
      plan();
    });
    return queue;
  }

  function plan(): void {
    clearTimeout(timer);
    const isDue = wanted === 'live' || wanted !== asked || feed.state.error?.isPassing;
    if (!isDue || watchers.size === 0 || queued > 0) return;

    timer = setTimeout(
      () => {
        if (!globalThis.document?.hidden || asked === undefined) return void refresh();
        restUntil = Date.now() + HIDDEN_REST_MS;
        plan();
      },
      Math.max(0, restUntil - Date.now()),
    );
  }

  const feed: Feed<T> = {
    state: { loading: true },
    refresh,

    watch(revision, onChange) {
      wanted = revision;
      watchers.add(onChange);
      plan();

      return () => {
        watchers.delete(onChange);
        plan();
      };
    },
  };
  return feed;
}
