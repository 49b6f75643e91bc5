import type { z } from 'zod';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import type { About, Check } from '../../core/views/checks.js';
import type { Status } from '../../core/views/status.js';
import type { Context, Runner } from '../../engine/context.js';
import type { Tokens } from './access.js';
import type { createAnalyser } from './analyser.js';

export interface ApiParts {
  context: Context;
  runner: Runner;
  tokens: Tokens;
  /** Built-in endpoints that nobody configured. */
  unset: string[];
  checkServices(): Promise<Check[]>;
}

/** What an operation works with, in one request. */
export interface Scope extends ApiParts, ReturnType<typeof createAnalyser> {
  role: About['role'];
  /** Only those that the route has. */
  path: Record<'sweep' | 'episode' | 'call' | 'table', string>;
  /** Reads the sweep in the path. */
  sweep(): Promise<SweepRow>;
  /** By default that of the sweep in the path, as it is now. */
  status(sweep?: SweepRow): Promise<Status>;
}

const METHODS = ['GET', 'POST', 'DELETE'] as const;
export type Method = (typeof METHODS)[number];

/** The path follows /v1. */
type AnyRoute = `${Method} /${string}`;

export interface Operation<Route = AnyRoute, Result = unknown, Input = unknown, Written = unknown> {
  route: Route;
  summary: string;
  /** By default a GET is a `read`, which a read-only token allows, and anything else a `write`. */
  access?: 'read' | 'write';
  /** In bytes. By default 64 KiB. */
  bodyLimit?: number;
  /** The body of a POST, and otherwise the query. */
  input?: z.ZodType<Input, Written>;
  output: z.ZodType<Result>;
  run(scope: Scope, input: NoInfer<Input>): Promise<NoInfer<Result>>;
}

/** Gives `run` the types of the schemas. */
export function operation<Route extends AnyRoute, Result, Input = object, Written = object>(
  declared: Operation<Route, Result, Input, Written>,
): Operation<Route, Result, Input, Written> {
  return declared;
}

/** `parts` names the values in the path, in their order. */
export function routeOf({ route }: Operation): { method: Method; path: string; parts: string[] } {
  const method = METHODS.find((known) => route.startsWith(known)) ?? 'GET';
  const path = route.replace(`${method} `, '/v1');
  return { method, path, parts: path.match(/(?<=:)\w+/g) ?? [] };
}
