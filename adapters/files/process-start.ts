import { readFileSync } from 'node:fs';
import { codeOf } from '../../core/input/errors.js';

/**
 * Undefined if no process of this machine runs under the id that a file names as its writer. Otherwise
 * when it started, which tells it from an earlier one with that id. Only Linux says, so elsewhere it is "".
 */
export function processStart(pid: number): string | undefined {
  try {
    if (process.platform !== 'linux') return process.kill(pid, 0) && '';

    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return state === 'Z' ? undefined : fields[18];
  } catch (error) {
    return codeOf(error) === 'EPERM' ? '' : undefined;
  }
}
