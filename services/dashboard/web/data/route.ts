import { useLayoutEffect, useState } from 'preact/hooks';
import { searchOf } from '../../../client/search.js';

export type Query = Record<string, string | number | null | undefined>;

/** The view that the URL's fragment names, such as `#/sweeps/pilot/episodes?filter=failed`. */
export interface Route {
  path: string[];
  query: Record<string, string | undefined>;
}

/** Sweep names, episode ids and tab names need no escaping. */
export function sweepHref(sweep: string, parts: string[] = [], query: Query = {}): string {
  return `#/${['sweeps', sweep, ...parts].join('/')}${searchOf(query)}`;
}

const LISTING = /^(filter|cell|search|sort|order|page|contrast|(min|max)\..+)$/;

/** The place in a list of episodes or of pairs, which a replay keeps for the way back. */
export function listing(query: Route['query']): Query {
  return Object.fromEntries(Object.entries(query).filter(([name]) => LISTING.test(name)));
}

function currentRoute(): Route {
  const [path = '', ...search] = location.hash.slice(1).split('?');
  return {
    path: path.split('/').filter(Boolean),
    query: Object.fromEntries(new URLSearchParams(search.join('?'))),
  };
}

/** This view with these settings changed; null removes one. */
export function hrefWith(changes: Query): string {
  const { path, query } = currentRoute();
  return `#/${path.join('/')}${searchOf({ ...query, ...changes })}`;
}

/** Changes this view's settings without a step in the history. */
export function adjust(changes: Query): void {
  location.replace(hrefWith(changes));
  // The browser's own event comes later, and a key that is held down would repeat a step.
  dispatchEvent(new Event('hashchange'));
}

/** Opens a view, also when the address names it already. */
export function visit(href: string): void {
  location.assign(href);
  dispatchEvent(new Event('hashchange'));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);

  useLayoutEffect(() => {
    const onChange = (): void => setRoute(currentRoute());
    addEventListener('hashchange', onChange);
    return () => removeEventListener('hashchange', onChange);
  }, []);
  return route;
}
