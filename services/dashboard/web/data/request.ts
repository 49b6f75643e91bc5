import type { ErrorBody, Problem } from '../../../../core/input/errors.js';
import { isPassing } from '../../../api/is-passing.js';
import { passFor, START_HEADER, UI_TOKEN_PREFIX } from '../../pass.js';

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

  /** Whether what was sent is at fault, and not the server or the token. */
  get isOfInput(): boolean {
    return [400, 404, 413].includes(this.status);
  }

  /** Whether the same request may work later. */
  get isPassing(): boolean {
    return this.status === 0 || isPassing(this.status);
  }
}

function isUiToken(token: string | null): token is string {
  return new RegExp(`^${UI_TOKEN_PREFIX}[0-9a-f]{48}$`).test(token ?? '');
}

export function storedToken(): string | null {
  return sessionStorage.getItem(TOKEN_KEY) ?? localStorage.getItem(TOKEN_KEY);
}

/**
 * A cluster's token lasts as long as the tab, and one of `murmur ui` serves every tab of its address.
 * Neither is a cookie, which would go to every port of this machine.
 */
function storeToken(token: string | null): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(TOKEN_KEY);
  if (token !== null) (isUiToken(token) ? localStorage : sessionStorage).setItem(TOKEN_KEY, token);
}

/** Takes the token out of a link of `murmur ui`, so that a copied address does not carry it. */
export function adoptToken(): void {
  const token = new URLSearchParams(location.search).get('token');
  if (token === null) return;

  if (isToken(token)) storeToken(token);
  history.replaceState(null, '', location.pathname + location.hash);
}

/** A header cannot carry anything else. */
export function isToken(text: string): boolean {
  return /^[\x20-\x7e]+$/.test(text);
}

/** Starts the app afresh, so that nothing read with another token stays on the page. */
export function switchToken(token: string | null): void {
  storeToken(token);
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

/** The start of `murmur ui` that answered last. */
let knownStart = '';

export async function send(
  path: string,
  { body, token = storedToken(), patient = Boolean(body) }: Options = {},
): Promise<Response> {
  async function ask(start: string): Promise<Response> {
    const bearer = isUiToken(token) ? await passFor(token, start) : token;
    const answer = await fetch(path, {
      method: body ? 'POST' : 'GET',
      cache: 'no-store',
      headers: {
        ...(bearer && { authorization: `Bearer ${bearer}` }),
        ...(body && { 'content-type': 'application/json' }),
      },
      body: body ? JSON.stringify(body) : null,
      signal: patient ? null : AbortSignal.timeout(READ_DEADLINE_MS),
    });
    knownStart = answer.headers.get(START_HEADER) ?? start;
    return answer;
  }

  const start = knownStart;
  let response = await ask(start);
  if (response.status === 401 && knownStart !== start) response = await ask(knownStart);
  if (response.ok) return response;

  // The stored token has been withdrawn. At the address of `murmur ui`, the refusal may be a
  // stranger's, whose page must not be loaded.
  const isWithdrawn = response.status === 401 && token !== null && token === storedToken();
  if (isWithdrawn && !isUiToken(token)) switchToken(null);

  const answer: Partial<ErrorBody> | null = await response.json().catch(() => null);
  const message = answer?.error ?? `the server answered ${response.status}`;
  throw new ApiError(response.status, message, answer?.problems);
}

/** The server that sent this page also shapes its answers, so they are not parsed again. */
export async function request<T>(path: string, options?: Options): Promise<T> {
  return (await send(path, options)).json();
}
