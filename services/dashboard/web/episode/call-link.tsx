import { createContext, type VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { hrefWith } from '../data/route.js';

/** Whether this is the second pane of a pair. Both may have made the very same call. */
export const IsBeside = createContext(false);

export function useCallHref(): (call: string) => string {
  const isBeside = useContext(IsBeside);
  return (call) => hrefWith({ call, of: isBeside ? 'beside' : null });
}

/** Rule-based agents have no call. */
export function CallLink({
  call,
  of,
}: {
  call: string | null | undefined;
  of: string;
}): VNode | null {
  const hrefOf = useCallHref();
  if (!call) return null;

  return (
    <a class="call-link" href={hrefOf(call)} aria-label={`Prompt and reply: ${of}`}>
      Prompt and reply
    </a>
  );
}
