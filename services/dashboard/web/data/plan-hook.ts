import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { asApiError, request, type ApiError } from './request.js';

const TYPING_PAUSE_MS = 350;

export interface Planned<Plan> {
  plan?: Plan | undefined;
  error?: ApiError | undefined;
  /** False while the answer is that to an earlier body. */
  isCurrent: boolean;
}

/** The plan of what is being typed, asked for at each pause and by one request at a time. */
export function usePlan<Plan>(path: string, body: object | undefined): Planned<Plan> {
  const [answer, setAnswer] = useState<Omit<Planned<Plan>, 'isCurrent'> & { body?: object }>({});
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

  return body ? { ...answer, isCurrent: answer.body === body } : { isCurrent: false };
}
