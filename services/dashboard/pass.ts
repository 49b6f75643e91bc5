// While `murmur ui` is stopped, another user can listen on its port, and an open tab goes on asking.
// So a tab never sends a token of `murmur ui`. It sends a pass, which is good for one start of the
// server. The server and the web app both use this file.

export const UI_TOKEN_PREFIX = 'ui-';
/** The header in which the server names its present start. */
export const START_HEADER = 'murmur-start';

export async function passFor(token: string, start: string): Promise<string> {
  const encoder = new TextEncoder();
  const hmac = { name: 'HMAC', hash: 'SHA-256' };
  const key = await crypto.subtle.importKey('raw', encoder.encode(token), hmac, false, ['sign']);
  const signature = await crypto.subtle.sign(hmac, key, encoder.encode(start));

  return btoa(String.fromCharCode(...new Uint8Array(signature)));
}
