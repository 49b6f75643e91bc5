// The web app reads this file too, so it imports nothing.

/** The status that stands for each class of error, by its name. */
export const STATUS = { InputError: 400, NotFoundError: 404, UnavailableError: 503, Error: 500 };
/** The tables need `murmur rebuild`, which no other input cures. */
export const NEEDS_REBUILD = 409;

/** The class of error that a status stands for, whether the API or a proxy sent it. */
export function errorClassOf(status: number): keyof typeof STATUS {
  if (status === STATUS.NotFoundError) return 'NotFoundError';
  if (status === STATUS.Error || status === NEEDS_REBUILD) return 'Error';
  return status > STATUS.Error ? 'UnavailableError' : 'InputError';
}
