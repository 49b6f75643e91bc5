import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useAction, type Action } from './action.js';
import { asApiError, request, type ApiError } from './request.js';

const TYPING_PAUSE_MS = 350;

type Outcome<Plan> = { plan?: Plan; error?: ApiError };

interface Planned<Plan> extends Outcome<Plan> {
  /** False while the answer is that to an earlier body. */
  isCurrent: boolean;
  /** For the button that starts what is planned, once it `isReady`. */
  start: Action;
  isReady: boolean;
}

/** The plan of what is being typed, asked for at each pause and by one request at a time. */
export function usePlan<Plan>(path: string, body: object | undefined): Planned<Plan> {
  const [answer, setAnswer] = useState<Outcome<Plan> & { body?: object }>({});
  const start = useAction(body);
  const queue = useRef(Promise.resolve());

  useLayoutEffect(() => {
    if (!body) return;
    let isWanted = true;

    const ask = async (): Promise<void> => {
      if (!isWanted) return;
      const outcome = await request<Plan>(path, { body }).then(
        (plan) => ({ plan }),
        (cause: unknown) => ({ error: asApiError(cause) }),
      );
      if (isWanted) setAnswer({ ...outcome, body });
    };
    const timer = setTimeout(() => (queue.current = queue.current.then(ask)), TYPING_PAUSE_MS);

    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [path, body]);

  const isCurrent = body !== undefined && answer.body === body;
  const isReady = isCurrent && answer.plan !== undefined && !start.busy;
  return { ...(body && answer), isCurrent, start, isReady };
}
