import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { useAction, type Action } from './action.js';
import { asApiError, request, type ApiError } from './request.js';

const TYPING_PAUSE_MS = 350;
const RETRY_MS = 1000;

type Outcome<Plan> = { plan?: Plan; error?: ApiError };

interface Planned<Plan> extends Outcome<Plan> {
  /** False while the answer is that to an earlier body. */
  isCurrent: boolean;
  /** For the button that starts what is planned, once it `isReady`. */
  start: Action;
  isReady: boolean;
}

/**
 * The plan of what is being typed, asked for at each pause and by one request at a time. It is asked
 * for again while the server is away, and under another `version` of its settings.
 */
export function usePlan<Plan>(
  path: string,
  body: object | undefined,
  version?: string,
): Planned<Plan> {
  const [answer, setAnswer] = useState<Outcome<Plan> & { body?: object }>({});
  const start = useAction(useMemo(() => ({}), [body, version]));
  const queue = useRef(Promise.resolve());

  useLayoutEffect(() => {
    if (!body) return;
    let isWanted = true;

    const ask = async (): Promise<void> => {
      if (!isWanted) return;
      const outcome: Outcome<Plan> = await request<Plan>(path, { body }).then(
        (plan) => ({ plan }),
        (cause: unknown) => ({ error: asApiError(cause) }),
      );
      if (!isWanted) return;

      setAnswer({ ...outcome, body });
      if (outcome.error?.isPassing) timer = askIn(RETRY_MS);
    };
    const askIn = (milliseconds: number): ReturnType<typeof setTimeout> =>
      setTimeout(() => (queue.current = queue.current.then(ask)), milliseconds);
    let timer = askIn(TYPING_PAUSE_MS);

    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [path, body, version]);

  const isCurrent = body !== undefined && answer.body === body;
  const isReady = isCurrent && answer.plan !== undefined && !start.busy;
  return { ...(body && answer), isCurrent, start, isReady };
}
