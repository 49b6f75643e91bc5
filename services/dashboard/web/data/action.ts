import { useState } from 'preact/hooks';
import { asApiError, type ApiError } from './request.js';

export interface Action {
  busy: boolean;
  error: ApiError | undefined;
  /** Does nothing while an earlier one is under way. */
  run(work: () => Promise<unknown>): Promise<void>;
}

/** What a button does. A refusal is shown for as long as the `situation` in which it came lasts. */
export function useAction(situation?: unknown): Action {
  const [busy, setBusy] = useState(false);
  const [refusal, setRefusal] = useState<{ error: ApiError; situation: unknown }>();
  const isPast = refusal !== undefined && refusal.situation !== situation;
  if (isPast) setRefusal(undefined);

  return {
    busy,
    error: isPast ? undefined : refusal?.error,

    async run(work) {
      if (busy) return;
      setBusy(true);
      setRefusal(undefined);
      await work().catch((cause: unknown) => setRefusal({ error: asApiError(cause), situation }));
      setBusy(false);
    },
  };
}
