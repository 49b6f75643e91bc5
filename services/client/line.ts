import { InputError } from '../../core/input/errors.js';

export interface Address {
  url: string;
  token: string | undefined;
  /** The process that holds an embedded folder. */
  pid?: number;
  machine?: string | undefined;
}

/** The way to an API. */
export interface Line {
  address(): Promise<Address>;
  /** Whether asking for the address again can help, after this one did not answer. */
  mayRetry(failed: Address): boolean;
  close(): Promise<void>;
}

export function clusterLine(url: string, token: string | undefined): Line {
  if (!/^https?:\/\/[^@]+$/.test(url) || !URL.canParse(url)) {
    throw new InputError(
      'MURMUR_URL must be an address such as http://127.0.0.1:7410, with no token in it',
    );
  }
  if (token && !/^[\x20-\x7e]+$/.test(token))
    throw new InputError('MURMUR_TOKEN holds characters that no token has');

  const address = { url: url.replace(/\/+$/, ''), token };
  return { address: async () => address, mayRetry: () => false, close: async () => {} };
}
