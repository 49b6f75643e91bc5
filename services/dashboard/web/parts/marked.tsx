import { createContext, type VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { splitAt } from '../../../../core/values/search-text.js';

/** The text that the list of episodes was searched for. */
export const Sought = createContext('');

export function Marked({ text }: { text: string }): VNode {
  const parts = splitAt(text, useContext(Sought));
  return <>{parts.map((part, at) => (at % 2 === 1 ? <mark>{part}</mark> : part))}</>;
}
