import { z } from 'zod';
import { isInPath, routeOf, type Given, type Operation } from '../api/operation.js';

type Values = Record<string, unknown>;

export interface ApiRequest {
  method?: string;
  json?: Values;
  signal?: AbortSignal | undefined;
}

/** Makes the request that an operation declares, and parses its answer. */
export type Ask = <O extends Operation>(
  operation: O,
  given: Given<O>,
  signal?: AbortSignal,
) => Promise<z.output<O['output']>>;

/** The values that have no place in the path. */
export function inputOf(path: string, given: Values): Values {
  return Object.fromEntries(Object.entries(given).filter(([name]) => !isInPath(path, name)));
}

function filled(path: string, given: Values): string {
  return path.replace(/:(\w+)/g, (_part, name) => encodeURIComponent(String(given[name])));
}

/** A path with its values, and the others as its query. */
export function urlOf(path: string, given: Values): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(inputOf(path, given)))
    if (value !== undefined) query.set(name, String(value));
  return `${filled(path, given)}?${query}`;
}

export function askThrough(send: (url: string, request: ApiRequest) => Promise<unknown>): Ask {
  return async (operation, given, signal) => {
    const { method, path } = routeOf(operation);
    const answer = await (method === 'POST'
      ? send(filled(path, given), { method, json: inputOf(path, given), signal })
      : send(urlOf(path, given), { method, signal }));
    return z.parse<(typeof operation)['output']>(operation.output, answer);
  };
}
