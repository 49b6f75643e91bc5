// Hosts that are other processes or machines, as `murmur serve python` runs them.
import { setTimeout } from 'node:timers/promises';
import { sort } from 'd3-array';
import { Agent, request } from 'undici';
import { codeOf, messageOf } from '../../core/input/errors.js';
import { away, type HostMessage, type Hosts, type Trouble } from '../../core/python/hosts.js';
import type { PythonSettings } from '../../core/python/settings.js';
import { digest } from '../../core/values/hash.js';

/** How long a host that did not answer, or lacks some code, is passed over. */
const REST_MS = 2000;

export interface Remote {
  urls: string[];
  token: string | undefined;
}

export function remoteHosts({ urls, token }: Remote, settings: PythonSettings): Hosts & { close(): Promise<void> } {
  const dispatcher = new Agent({ bodyTimeout: 0 });
  const passedOver = new Map<string, { until: number; trouble: Trouble }>();
  let failingSince: number | undefined;

  function unanswered(url: string, why: string): Trouble {
    failingSince ??= Date.now();
    const isLasting = Date.now() - failingSince > settings.patience_seconds * 1000;
    const cause = `the Python host ${new URL(url).host} does not answer (${why})`;
    return away(isLasting, 'python_host_down', cause, 'Bring it back, and resume the sweep.');
  }

  async function post(url: string, message: HostMessage): Promise<{ outcome: unknown } | { trouble: Trouble }> {
    const { host } = new URL(url);
    // A message may queue behind others that each take as long as they may.
    const seconds = 5 * (message.op === 'perform' ? settings.recorded_seconds : settings.step_seconds);

    try {
      const { statusCode, body } = await request(`${url.replace(/\/$/, '')}/v1/messages`, {
        method: 'POST',
        dispatcher,
        headersTimeout: seconds * 1000,
        headers: { 'content-type': 'application/json', authorization: `Bearer ${token ?? ''}` },
        body: JSON.stringify(message),
      });
      if (statusCode === 200) return { outcome: await body.json() };
      await body.dump();

      if (statusCode === 401) {
        const cure = `Give the API and the workers its token in ${settings.key_env}, restart them, and resume.`;
        return { trouble: away(true, 'bad_key', `the Python host ${host} refuses the token`, cure) };
      }
      if (statusCode !== 404) return { trouble: unanswered(url, `HTTP ${statusCode}`) };

      const cure = 'Serve this version of the file with "murmur serve python", and try again.';
      return { trouble: away(true, 'no_python_host', `the Python host ${host} does not have this code`, cure) };
    } catch (error) {
      return { trouble: unanswered(url, codeOf(error) ?? messageOf(error)) };
    }
  }

  return {
    // Every worker ranks the hosts alike for an episode, so it stays on one while that answers.
    async send(message) {
      const troubles: Trouble[] = [];

      for (const url of sort(urls, (one) => digest([one, message.episode], 8))) {
        const key = `${url} ${message.code}`;
        const known = passedOver.get(key);
        const result = known && known.until > Date.now() ? known : await post(url, message);
        if ('outcome' in result) {
          failingSince = undefined;
          return result.outcome;
        }
        if (result !== known) passedOver.set(key, { ...result, until: Date.now() + REST_MS });
        troubles.push(result.trouble);
      }

      const passing = troubles.find((trouble) => trouble.state === 'away' && !trouble.isLasting);
      if (passing) await setTimeout(REST_MS / 4);
      else failingSince = undefined;
      return passing ?? troubles[0];
    },
    close: () => dispatcher.destroy(),
  };
}
