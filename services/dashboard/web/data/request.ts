import type { ErrorBody, Problem } from '../../../../core/errors.js';

const TOKEN_KEY = 'murmur.token';
/** A read that takes longer is taken for lost, and made again. */
const READ_DEADLINE_MS = 120_000;

export class ApiError extends Error {
  /** 0 when nothing answered. */
  readonly status: number;

  readonly problems: Problem[];

  constructor(status: number, message: string, problems: Problem[] = [{ message }]) {
    super(message);
    this.status = status;
    this.problems = problems;
  }

  /** Whether the same request may work later. */
  get isPassing(): boolean {
    return this.status === 0 || this.status > 500;
  }
}

/** The token lasts as long as the tab. */
export function storedToken(): string | null {
  return sessionStorage.getItem(TOKEN_KEY);
}

/** Takes the token out of a link of `murmur ui --token`, so that a copied address does not carry it. */
export function adoptToken(): void {
  const token = new URLSearchParams(location.search).get('token');
  if (token === null) return;

  if (isToken(token)) sessionStorage.setItem(TOKEN_KEY, token);
  history.replaceState(null, '', location.pathname + location.hash);
}

/** A header cannot carry anything else. */
export function isToken(text: string): boolean {
  return /^[\x20-\x7e]+$/.test(text);
}

/** Starts the app afresh, so that nothing read with another token stays on the page. */
export function switchToken(token: string | null): void {
  if (token === null) sessionStorage.removeItem(TOKEN_KEY);
  else sessionStorage.setItem(TOKEN_KEY, token);
  location.reload();
}

export function sweepPath(sweep: string, ...parts: string[]): string {
  return `v1/sweeps/${[sweep, ...parts].map(encodeURIComponent).join('/')}`;
}

export function asApiError(error: unknown): ApiError {
  return error instanceof ApiError ? error : new ApiError(0, 'the server does not answer');
}

interface Options {
  /** Makes it a POST. */
  body?: object;
  token?: string | null;
  /** An analysis or a write takes as long as it takes. */
  patient?: boolean;
}

export async function send(
  path: string,
  { body, token = storedToken(), patient = Boolean(body) }: Options = {},
): Promise<Response> {
  const response = await fetch(path, {
    method: body ? 'POST' : 'GET',
    cache: 'no-store',
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { 'content-type': 'application/json' }),
    },
    body: body ? JSON.stringify(body) : null,
    signal: patient ? null : AbortSignal.timeout(READ_DEADLINE_MS),
  });
  if (response.ok) return response;

  // The stored token has been withdrawn.
  if (response.status === 401 && token !== null && token === storedToken()) switchToken(null);

  const answer: Partial<ErrorBody> | null = await response.json().catch(() => null);
  const message = answer?.error ?? `the server answered ${response.status}`;
  throw new ApiError(response.status, message, answer?.problems);
}

/** The server that sent this page also shapes its answers, so they are not parsed again. */
export async function request<T>(path: string, options?: Options): Promise<T> {
  return (await send(path, options)).json();
}
