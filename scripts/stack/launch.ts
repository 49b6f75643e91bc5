import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fchmodSync, fstatSync, openSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { StackError } from './stack-error.js';

export interface Program {
  name: string;
  command: [string, ...string[]];
  /** The whole environment. Default: that of this process. */
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  account?: { uid: number; gid: number };
  /** The file that its output is appended to. */
  log: string;
  /** Polled with what it has printed since it started. */
  isReady(output: string): boolean | Promise<boolean>;
  /** Default: SIGTERM. */
  stopSignal?: NodeJS.Signals;
  /** How long it may take to stop before it is killed. Default: 20. */
  graceSeconds?: number;
}

export interface Running {
  /** Resolves with the exit code, or the signal that ended it. */
  exited: Promise<number | string>;
  stop(): Promise<void>;
  kill(): Promise<void>;
}

const startSeconds = 120;

/** `read` returns when this process's end of the pipe closes, which even `kill -9` causes. */
const watchdogScript = 'read -r _; kill -s "$1" "$2"; sleep 3; kill -s KILL -- "-$2"';

/** Starts a server in a process group of its own, which cannot outlive this process. */
export async function launch(program: Program): Promise<Running> {
  const { name, command, env, cwd, account, log } = program;
  const { stopSignal = 'SIGTERM', graceSeconds = 20 } = program;

  const output = openSync(log, 'a');
  fchmodSync(output, 0o600);
  const earlierBytes = fstatSync(output).size;
  const child = spawn(command[0], command.slice(1), {
    ...account,
    env,
    cwd,
    detached: true,
    stdio: ['ignore', output, output],
  });
  closeSync(output);
  await once(child, 'spawn');

  const pid = Number(child.pid);
  const watchdog = spawn('/bin/sh', ['-c', watchdogScript, 'sh', stopSignal.slice(3), `${pid}`], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });

  let alive = true;
  const exited = new Promise<number | string>((resolve) => {
    child.once('exit', (code, signal) => {
      alive = false;
      killGroup(pid);
      watchdog.kill('SIGKILL');
      resolve(code ?? String(signal));
    });
  });

  async function kill(): Promise<void> {
    if (alive) killGroup(pid);
    await exited;
  }

  async function stop(): Promise<void> {
    const deadline = setTimeout(kill, graceSeconds * 1000);
    child.kill(stopSignal);
    await exited;
    clearTimeout(deadline);
  }

  const printed = async () => (await readFile(log)).subarray(earlierBytes).toString();
  const deadline = Date.now() + startSeconds * 1000;

  while (alive && Date.now() < deadline) {
    if (await program.isReady(await printed())) return { exited, stop, kill };
    await sleep(50);
  }

  const what = alive ? `was not ready after ${startSeconds} s` : 'exited while starting';
  await kill();
  throw StackError.quoting(`${name} ${what}`, await printed());
}

function killGroup(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // The group is already empty.
  }
}
