import { basename, dirname, extname, isAbsolute, join, resolve } from 'node:path';
import { localDisk } from '../../adapters/files/disk.js';
import { readData } from '../../adapters/files/read-data.js';
import { readYaml, type YamlFile } from '../../adapters/files/read-yaml.js';
import { InputError, type Problem } from '../../core/input/errors.js';
import type { Source } from '../../core/python/hosts.js';
import { MAX_SUBMISSION_BYTES, type Submission } from '../../core/sweep/file.js';
import { canonical, digest } from '../../core/values/hash.js';
import { withFrames } from './frames.js';
import { overridden } from './overridden.js';
import { readProtocol } from './protocol-file.js';
import { sweepValues } from './sweep-values.js';

/** What the flags of `run` and `plan` change in a sweep file. */
export interface Overrides {
  name?: string | undefined;
  seeds?: number | number[] | undefined;
  /** Parameters, which then are no axis. A key may be dotted. */
  set?: Record<string, unknown> | undefined;
}

export interface SweepFile {
  submission: Submission;
  /** The function that it names, which has yet to be loaded. */
  python?: Source | undefined;
  /** Gives an InputError's problems their file and line, or their flag. */
  blame(error: unknown): unknown;
}

const slug = (text: string): string => text.replace(/[^\w-]+/g, '-').replace(/^-+|-+$/g, '');

/** Readable, and different for every set of values. */
function derivedName(base: string, set: Record<string, unknown>): string {
  const words = Object.entries(set)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, value]) =>
      key.startsWith('model') && typeof value === 'string' ? value : `${key}-${canonical(value)}`,
    );
  return `${slug([base, ...words.map(slug)].join('-').slice(0, 70))}-${digest(set, 6)}`;
}

/** `FILE.py:FUNCTION`, where the function is `episode` unless it is named. */
export function sourceIn(written: string, beside = (path: string): string => path): Source {
  const [, file = written, name = 'episode'] = /^(.+):([^:/\\]+)$/.exec(written) ?? [];
  return { file: resolve(beside(file)), function: name };
}

export async function readSweepFile(
  path: string,
  overrides: Overrides = {},
  disk = localDisk,
): Promise<SweepFile> {
  return sweepFileOf(await readYaml(path, disk), path, overrides, disk);
}

/** Reads what a sweep at `path` names. A fault in an override is said to be in `from`. */
export async function sweepFileOf(
  file: YamlFile,
  path: string,
  { name, seeds, set = {}, from = 'command line' }: Overrides & { from?: string } = {},
  disk = localDisk,
): Promise<SweepFile> {
  const beside = (relative: string): string =>
    isAbsolute(relative) ? relative : join(dirname(path), relative);

  const written = overridden(file.value, set);
  const base = written.name ?? slug(basename(path, extname(path)));
  const derives = Object.keys(set).length > 0 && typeof base === 'string';

  const protocol = await readProtocol(written.protocol, beside, disk);
  const values = await sweepValues(file.value, set, { beside, disk, protocol }).catch(
    (error: unknown) => {
      throw blame(error);
    },
  );
  const sweep = {
    ...written,
    name: name ?? (derives ? derivedName(base, withFrames(set)) : base),
    seeds: seeds ?? written.seeds,
    ...values.sweep,
  };
  const slips = [
    ...(file.slips ?? []),
    ...protocol.slips,
    // A protocol refuses to take such a text as true, and nothing can make Python do so.
    ...((written.python !== undefined && file.switches) || []),
    ...(values.slips ?? []),
  ];

  const data =
    typeof written.items === 'string' ? await readData(beside(written.items), disk) : undefined;
  const submission = { ...values, sweep, data, ...(slips.length > 0 && { slips }) };
  if (Buffer.byteLength(JSON.stringify(submission)) > MAX_SUBMISSION_BYTES) {
    throw new InputError({
      file: path,
      message: 'takes more than 96 MiB with its data; split the data',
    });
  }

  function flagged(problem: Problem): Problem {
    const [section, key, ...rest] = problem.path ?? [];
    const fromSet =
      section === 'params' && Object.keys(set).some((given) => given.split('.')[0] === key);

    if (fromSet) return { ...problem, file: from, path: [key ?? '', ...rest] };
    const fromFlag =
      (section === 'name' && name !== undefined) || (section === 'seeds' && seeds !== undefined);
    return fromFlag ? { ...problem, file: from } : problem;
  }

  function blame(error: unknown): unknown {
    if (!(error instanceof InputError)) return error;
    return file.blame(new InputError(error.problems.map(flagged).map(protocol.locate)));
  }

  // A file that was sent to the dashboard starts no Python.
  const isOwnPython = disk === localDisk && typeof written.python === 'string';

  return {
    submission,
    python: isOwnPython ? sourceIn(String(written.python), beside) : undefined,
    blame,
  };
}
