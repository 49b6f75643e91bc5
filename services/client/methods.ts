import { routeOf, type Method, type Operation } from '../api/operation.js';
import { operations } from '../api/operations.js';
import { searchOf } from './search.js';

/** Makes a request, and gives the JSON of its answer. */
export type Send = (path: string, request: { method: Method; json?: object }) => Promise<unknown>;

/** A string for each value in a route's path. */
type InPath<Route> = Route extends `${string}:${infer Rest}` ? [string, ...InPath<Rest>] : [];
type Last<Input> = object extends Input ? [input?: Input] : [input: Input];

/** A body is given as it is written, and a query as the values that its texts stand for. */
type MethodOf<O> =
  O extends Operation<infer Route, infer Result, infer Input, infer Written>
    ? (
        ...args: [
          ...InPath<Route>,
          ...Last<Route extends `POST${string}` ? Written : Partial<Input>>,
        ]
      ) => Promise<Result>
    : never;

export type Methods = { [Name in keyof typeof operations]: MethodOf<(typeof operations)[Name]> };

/** `args` are the values in the operation's path, and then its input. */
export async function ask<Result>(
  send: Send,
  operation: Operation<Operation['route'], Result>,
  args: unknown[],
): Promise<Result> {
  const { method, path, parts } = routeOf(operation);
  const url = path.replace(/:(\w+)/g, (_, part) =>
    encodeURIComponent(`${args[parts.indexOf(part)]}`),
  );
  const input = (operation.input && args[parts.length]) ?? {};

  const answer = await (method === 'POST'
    ? send(url, { method, json: input })
    : send(url + searchOf(input), { method }));
  return operation.output.parse(answer);
}

export function methodsOf(send: Send): Methods {
  const methods = Object.entries<Operation>(operations).map(([name, operation]) => [
    name,
    (...args: unknown[]) => ask(send, operation, args),
  ]);
  // The checker cannot follow a name to its own method's type through a list.
  return Object.fromEntries(methods) as Methods;
}
