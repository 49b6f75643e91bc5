import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import type { Env, Started } from './murmur.js';

const LOOP = fileURLToPath(new URL('command-loop.js', import.meta.url));
/** Follows a command's output, on stdout with its exit code and another. */
const MARK = randomUUID();

function nextOutcome({ child, output }: Started): Started['ended'] {
  return new Promise((resolve) => {
    function check() {
      if (!output.stdout.endsWith(MARK) || !output.stderr.endsWith(MARK)) return;
      const [stdout, code, rest] = output.stdout.split(MARK);
      if (rest === undefined) return;

      resolve({ code: Number(code), stdout, stderr: output.stderr.replace(MARK, '') });
      Object.assign(output, { stdout: '', stderr: '' });
      for (const stream of [child.stdout, child.stderr]) stream.off('data', check);
    }
    for (const stream of [child.stdout, child.stderr]) stream.on('data', check);
  });
}

/**
 * Runs commands one after another in a process that has Murmur loaded, which takes longer than most
 * commands do. Commands that overlap get a process each.
 */
export function commandRunner(main: string, node: (args: string[]) => Started) {
  const idle: Started[] = [];

  return async (args: string[], env: Env) => {
    const loop = idle.pop() ?? node([LOOP, main, MARK]);
    const outcome = nextOutcome(loop).finally(() => idle.push(loop));
    loop.child.stdin.write(`${JSON.stringify([args, env])}\n`);
    return Promise.race([outcome, loop.ended]);
  };
}
