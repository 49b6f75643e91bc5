import { dirname, isAbsolute, join } from 'node:path';
import type { Disk } from '../../adapters/files/disk.js';
import { readYaml } from '../../adapters/files/read-yaml.js';
import { InputError, type Problem } from '../../core/input/errors.js';
import { isRecord } from '../../core/values/is-record.js';
import { valueAt } from '../../core/values/value-at.js';

export interface ProtocolFile {
  /** The files that it names have yet to be read. */
  protocol: unknown;
  beside(path: string): string;
  slips: Problem[];
  /** Gives a problem in the protocol its file and line, if that is not the sweep file. */
  locate(problem: Problem): Problem;
}

/** A sweep's `protocol`, which may name a file of its own. */
export async function readProtocol(
  written: unknown,
  besideSweep: (path: string) => string,
  disk: Disk,
): Promise<ProtocolFile> {
  const path = typeof written === 'string' ? besideSweep(written) : undefined;
  const file = path === undefined ? undefined : await readYaml(path, disk);
  const beside = (relative: string): string =>
    path === undefined || isAbsolute(relative)
      ? besideSweep(relative)
      : join(dirname(path), relative);

  const given = file?.value ?? written;

  function locate(problem: Problem): Problem {
    const [section, ...inner] = problem.path ?? [];
    if (section !== 'protocol' || problem.file) return problem;

    // A number after a template's key is a line of it.
    const [line, template] = [inner.at(-1), valueAt(given, inner.slice(0, -1))];
    if (typeof line === 'number' && isRecord(template) && typeof template.file === 'string') {
      return { ...problem, file: beside(template.file), line: line + 1 };
    }
    const blamed = file?.blame(new InputError({ ...problem, path: inner }));
    return (blamed instanceof InputError && blamed.problems[0]) || problem;
  }
  return { protocol: given, beside, slips: file?.slips ?? [], locate };
}
