import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { pino } from 'pino';
import { messageOf } from '../../core/input/errors.js';
import { repeat } from '../../engine/repeat.js';
import { connect, type Murmur } from '../client/connect.js';
import type { Line } from '../client/line.js';
import { configPath } from '../setup/config.js';

const REST_MS = 1000;

/** The murmur.yaml behind a dashboard. */
export interface ConfigState {
  /** Null where the settings are a cluster's. */
  file: string | null;
  /** Changes whenever the settings have been read. */
  version: string;
  /** Why the file, as it is now, is not in force. */
  trouble: string | null;
}

export interface FollowingLine extends Line {
  configState(): ConfigState;
}

/**
 * The line of `murmur ui`. An engine reads its settings once, so the embedded folder is opened anew
 * when they have changed. That would stop a sweep, and so waits until none runs.
 */
export async function followConfig(first: Murmur): Promise<FollowingLine> {
  const state: ConfigState = { file: null, version: randomUUID(), trouble: null };
  if (!first.folder) return { ...first.line, configState: () => state };

  const file = (state.file = configPath(first.env));
  const read = (): Promise<string | null> => readFile(file, 'utf8').catch(() => null);
  let [murmur, inForce] = [first, await read()];
  let refused: string | null | undefined;
  let reopening: Promise<unknown> | undefined;

  async function takeUp(text: string | null): Promise<void> {
    const isBusy =
      murmur.folder?.isHolder() &&
      (await murmur.statuses()).some(({ state }) => state === 'running');
    if (isBusy)
      return void (state.trouble = 'it has changed, and is read once no sweep is running');

    const next = await connect(first.env).catch((error: unknown) => {
      [refused, state.trouble] = [text, messageOf(error)];
    });
    if (!next) return;

    const earlier = murmur;
    [murmur, inForce] = [next, text];
    Object.assign(state, { version: randomUUID(), trouble: null });
    await earlier.close();
  }

  const watch = repeat('reading murmur.yaml', pino({ level: 'silent' }), async () => {
    const text = await read();
    if (text !== refused) refused = undefined;

    if (text === inForce) state.trouble = null;
    else if (refused === undefined)
      await (reopening = takeUp(text)).finally(() => (reopening = undefined));
    return REST_MS;
  });

  return {
    configState: () => state,
    // No sweep may start between the look at what runs and the closing.
    async address() {
      await reopening?.catch(() => {});
      return murmur.line.address();
    },
    mayRetry: (failed) => reopening !== undefined || murmur.line.mayRetry(failed),
    async close() {
      await watch.stop();
      await murmur.close();
    },
  };
}
