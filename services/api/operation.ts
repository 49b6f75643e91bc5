import type { z } from 'zod';
import type { pathParts } from './parameters.js';

export interface Operation {
  /** The path follows /v1. */
  route: `${'GET' | 'POST' | 'DELETE'} /${string}`;
  summary: string;
  /** By default a GET is a `read`, which a read-only token allows, and anything else a `write`. */
  access?: 'read' | 'write';
  /** In bytes. By default 64 KiB. */
  bodyLimit?: number;
  /** The body of a POST, and otherwise the query. */
  input?: z.ZodType;
  output: z.ZodType;
}

type PathPart = keyof typeof pathParts;

/** The values in its path, such as `{ sweep: string }`. */
export type PathOf<O extends Operation> = {
  [Part in PathPart as O['route'] extends `${string}:${Part}${string}` ? Part : never]: string;
};

/** What its caller gives: the values in its path, and its input as it is written. */
export type Given<O extends Operation> = PathOf<O> & z.input<O['input']>;

export function routeOf({ route }: Operation): { method: string; path: string } {
  const [method = '', path = ''] = route.split(' ');
  return { method, path };
}

export function isInPath(path: string, name: string): boolean {
  return path.split('/').includes(`:${name}`);
}
