// One Python process that plays episodes. It takes its messages in turn.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { Duplex, Readable } from 'node:stream';
import { z } from 'zod';
import { codeOf, InputError, messageOf } from '../../core/input/errors.js';
import {
  failedSchema,
  programSchema,
  type HostMessage,
  type Program,
  type Source,
} from '../../core/python/hosts.js';
import type { PythonSettings } from '../../core/python/settings.js';
import { VERSION } from '../../core/version.js';

const LONGEST_STACK = 6000;
const LOAD_MS = 600_000;
const STOPPED = 'it was stopped';

const lineSchema = z.object({ id: z.int(), megabytes: z.number(), outcome: z.unknown() });
const loadedSchema = z.union([
  z.object({ programs: z.array(programSchema), version: z.string() }),
  failedSchema,
]);

/** How the processes of some code are started. */
export interface Launch {
  python: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  sources: Source[];
  settings: PythonSettings;
}

/** Why a message got no answer. */
export class Ended extends Error {
  constructor(
    how: string,
    /** The process was at work on this message. */
    readonly isSuspect: boolean,
    /** Where the process was, if it could tell. */
    readonly traceback: string,
  ) {
    super(how);
  }
}

export interface HostProcess {
  /** Throws an InputError if the code cannot be loaded. */
  programs: Promise<Program[]>;
  /** Throws an Ended. */
  send(message: HostMessage): Promise<unknown>;
  isAlive(): boolean;
  /** Its resident memory, as of its last answer. */
  megabytes(): number;
  stop(): Promise<void>;
}

/** The last line of a process that is killed may be cut short. */
function parsedLine(line: string): z.infer<typeof lineSchema> | undefined {
  try {
    return lineSchema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** Its frames come innermost first, and one thread after another. */
function ownFrames(dump: string): string {
  const isOwn = (line: string): boolean =>
    !/murmur_sim|asyncio|threading|selectors|<frozen |^Thread|^Extension/.test(line);
  return dump
    .split('\n')
    .filter((line) => line && isOwn(line))
    .join('\n')
    .slice(0, LONGEST_STACK);
}

export function startProcess({ python, cwd, env, sources, settings }: Launch): HostProcess {
  // In a group of its own, it is spared a Ctrl-C, and what it starts can be ended with it. What it
  // prints goes to stderr, since stdout may be a command's JSON.
  const child = spawn(
    python,
    ['-c', 'import sys; del sys.path[0]; from murmur_sim._host.main import main; main()'],
    {
      cwd,
      env: { ...env, PYTHONHASHSEED: '0', PYTHONUNBUFFERED: '1', MURMUR_IN_HOST: '1' },
      stdio: ['pipe', 2, 2, 'pipe', 'pipe'],
      detached: true,
    },
  );
  const [channel, stacks] = child.stdio.slice(3);
  const pending = new Map<
    number,
    { op: string; resolve(outcome: unknown): void; reject(error: Ended): void }
  >();
  let [sent, dump, base, held] = [0, '', 0, 0];
  let ending: string | undefined;

  function kill(how: string): void {
    ending ??= how;
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // It has ended, and left nothing behind.
    }
  }

  const closed = new Promise<void>((resolve) => {
    child.once('error', (error) => (ending ??= `${python} cannot be started (${codeOf(error)})`));
    child.once('exit', (code, signal) =>
      kill(`its process ended with ${signal ?? `code ${code}`}`),
    );
    child.once('close', () => {
      const step = [...pending.values()].find(({ op }) => op === 'step');
      for (const one of pending.values())
        one.reject(
          new Ended(
            ending ?? 'it ended',
            ending !== STOPPED && (one === step || one.op === 'perform'),
            ownFrames(dump),
          ),
        );
      resolve();
    });
  });

  function request(op: string, message: object): Promise<unknown> {
    if (ending) return Promise.reject(new Ended(ending, false, ''));

    const id = sent++;
    if (channel instanceof Duplex) channel.write(`${JSON.stringify({ ...message, id })}\n`);
    return new Promise((resolve, reject) => pending.set(id, { op, resolve, reject }));
  }

  function receive(line: string): void {
    const message = parsedLine(line);
    if (ending || !message) return;

    const { id, outcome, megabytes } = message;
    [base, held] = [base || megabytes, megabytes];
    if (held - base > settings.memory_mb)
      return kill(`its process grew by more than ${settings.memory_mb} MB (python.memory_mb)`);

    pending.get(id)?.resolve(outcome);
    pending.delete(id);
  }

  if (stacks instanceof Readable) stacks.on('data', (part: Buffer) => (dump += part.toString()));
  if (channel instanceof Duplex)
    createInterface(channel)
      .on('line', receive)
      .on('error', () => {});

  async function load(): Promise<Program[]> {
    const late = setTimeout(() => child.kill('SIGTERM'), LOAD_MS);
    const loaded = loadedSchema.parse(
      await request('load', { ...settings, sources })
        .catch((error: unknown) => {
          if (ending === STOPPED || child.signalCode === 'SIGKILL') throw error;
          throw new InputError(
            `Python could not load the code: ${messageOf(error)}. MURMUR_PYTHON must name a Python that has the package murmur-sim`,
          );
        })
        .finally(() => clearTimeout(late)),
    );
    if ('message' in loaded)
      throw new InputError([loaded.message, loaded.traceback].filter(Boolean).join('\n\n'));
    if (loaded.version !== VERSION)
      throw new InputError(
        `${python} has murmur-sim ${loaded.version}, and this is Murmur ${VERSION}; install that version there`,
      );
    return loaded.programs;
  }

  return {
    programs: load(),
    send: (message) => request(message.op, message),
    isAlive: () => ending === undefined,
    megabytes: () => held,
    stop: () => (kill(STOPPED), closed),
  };
}
