// Hosts that are other processes or machines, as `murmur serve python` runs them.
import { setTimeout } from 'node:timers/promises';
import { sort } from 'd3-array';
import { LRUCache } from 'lru-cache';
import { Agent, request } from 'undici';
import { codeOf, messageOf } from '../../core/input/errors.js';
import {
  away,
  troubleSchema,
  type HostMessage,
  type Hosts,
  type Trouble,
} from '../../core/python/hosts.js';
import type { PythonSettings } from '../../core/python/settings.js';
import { digest } from '../../core/values/hash.js';
import { isRecord } from '../../core/values/is-record.js';
import { excerpt } from '../../core/values/text.js';

const RETRY_MS = 500;
const READY_MS = 5000;
/** An outage that no message has met for this long is over, as when its sweep was paused. */
const OUTAGE_MS = 60_000;

export interface Remote {
  urls: string[];
  token: string | undefined;
}

/** A host that refuses would do so again. One that is silent may come back. */
type Posted = { outcome: unknown } | { refusal: Trouble } | { silence: string };

const routeOf = (url: string, path: string): string => url.replace(/\/$/, '') + path;

export function remoteHosts(
  { urls, token }: Remote,
  settings: PythonSettings,
): Hosts & { check(url: string): Promise<string>; close(): Promise<void> } {
  const dispatcher = new Agent({ bodyTimeout: 0 });
  const silent = new Set<string>();
  /** By code, since when no host has taken a message. */
  const outages = new LRUCache<string, number>({ max: 1000, ttl: OUTAGE_MS });

  async function isBack(url: string): Promise<boolean> {
    const options = { dispatcher, headersTimeout: READY_MS };
    const { statusCode, body } = await request(routeOf(url, '/readyz'), options);
    await body.dump();
    return statusCode < 500;
  }

  /** A lost machine takes seconds to fail each message, so no episode is used to find out if it is back. */
  async function passOver(url: string): Promise<void> {
    if (silent.has(url)) return;

    silent.add(url);
    do await setTimeout(RETRY_MS, null, { ref: false });
    while (!dispatcher.destroyed && !(await isBack(url).catch(() => false)));
    silent.delete(url);
  }

  async function post(url: string, message: HostMessage): Promise<Posted> {
    const name = `the Python host ${new URL(url).host}`;
    const seconds = message.op === 'perform' ? settings.recorded_seconds : settings.step_seconds;

    try {
      const { statusCode, body } = await request(routeOf(url, '/v1/messages'), {
        method: 'POST',
        dispatcher,
        // A message may queue behind others that each take as long as they may.
        headersTimeout: 5 * seconds * 1000,
        headers: { 'content-type': 'application/json', authorization: `Bearer ${token ?? ''}` },
        body: JSON.stringify(message),
      });
      if (statusCode === 200) {
        const outcome = await body.json();
        // Its file has changed under it, which another host's may not have.
        const isAway = isRecord(outcome) && outcome.state === 'away';
        return isAway ? { refusal: troubleSchema.parse(outcome) } : { outcome };
      }
      await body.dump();

      if (statusCode === 401) {
        const cure = `Give the API and the workers its token in ${settings.key_env}, restart them, and try again.`;
        return { refusal: away(true, 'bad_key', `${name} refuses the token`, cure) };
      }
      if (statusCode === 404) {
        const cure = 'Serve this version of the file with "murmur serve python", and try again.';
        return { refusal: away(true, 'no_python_host', `${name} does not have this code`, cure) };
      }
      return { silence: `${name} does not answer (HTTP ${statusCode})` };
    } catch (error) {
      return { silence: `${name} does not answer (${codeOf(error) ?? messageOf(error)})` };
    }
  }

  async function outage(code: string, cause: string, since = Date.now()): Promise<Trouble> {
    const isLasting = Date.now() - since > settings.patience_seconds * 1000;

    if (isLasting) outages.delete(code);
    else {
      outages.set(code, since);
      await setTimeout(RETRY_MS);
    }
    return away(isLasting, 'python_host_down', cause, 'Bring it back, and try again.');
  }

  return {
    // Every worker ranks the hosts alike for an episode, so it stays on one while that answers.
    async send(message) {
      const { code, episode } = message;
      const since = outages.get(code);
      const ranked = sort(
        urls,
        (url) => silent.has(url),
        (url) => digest([url, episode], 8),
      );
      let refusal: Trouble | undefined;
      let silence: string | undefined;

      for (const url of ranked) {
        const posted = await post(url, message);
        if ('outcome' in posted) {
          outages.delete(code);
          return posted.outcome;
        }

        if ('refusal' in posted) refusal ??= posted.refusal;
        else {
          silence ??= posted.silence;
          void passOver(url);
        }
      }
      // The one that is silent may be the one that has the code.
      return silence ? outage(code, silence, since) : refusal;
    },

    async check(url) {
      const signal = AbortSignal.timeout(READY_MS);
      const ready = await request(routeOf(url, '/readyz'), { dispatcher, signal }).catch(
        (error: unknown) => {
          throw new Error(
            `${url} does not answer (${codeOf(error) ?? messageOf(error)}); start "murmur serve python" there`,
          );
        },
      );
      const told = excerpt(await ready.body.text());
      if (ready.statusCode !== 200) throw new Error(`${url} is not ready: ${told}`);

      // No host has this code, and only one that takes the token says so.
      const posted = await post(url, { op: 'ping', code: '', episode: '' });
      if ('silence' in posted) throw new Error(posted.silence);
      const refusal =
        'refusal' in posted && posted.refusal.state === 'away' && posted.refusal.reason;
      if (refusal && refusal.code === 'bad_key')
        throw new Error(`${refusal.cause}. ${refusal.cure}`);
      return `${url} is ready, and takes the token`;
    },
    close: () => dispatcher.destroy(),
  };
}
