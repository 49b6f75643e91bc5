import { basename, dirname, extname, isAbsolute, join, resolve } from 'node:path';
import { localDisk } from '../../adapters/files/disk.js';
import { readData } from '../../adapters/files/read-data.js';
import { readYaml, type YamlFile } from '../../adapters/files/read-yaml.js';
import { InputError, type Problem } from '../../core/input/errors.js';
import type { Source } from '../../core/python/hosts.js';
import { MAX_SUBMISSION_BYTES, type Submission } from '../../core/sweep/file.js';
import { withParam } from '../../core/sweep/set-param.js';
import { stopSchema } from '../../core/sweep/stop.js';
import { canonical, digest } from '../../core/values/hash.js';
import { isRecord } from '../../core/values/is-record.js';
import { withFiles } from './file-values.js';
import { readProtocol } from './protocol-file.js';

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

/** An axis that is held still can no longer be tested, so a sweep with looks plays up to its last. */
function untested({ stop }: Record<string, unknown>): Record<string, unknown> {
  const seeds = stopSchema.safeParse(stop).data?.at.at(-1);
  return { primary: null, ...(seeds !== undefined && { stop: null, seeds }) };
}

function overridden(
  written: Record<string, unknown>,
  set: Record<string, unknown>,
): Record<string, unknown> {
  const keys = Object.keys(set);
  const without = (mapping: unknown): unknown => {
    if (Array.isArray(mapping)) return mapping.map(without);
    if (!isRecord(mapping)) return mapping;
    return Object.fromEntries(Object.entries(mapping).filter(([key]) => !keys.includes(key)));
  };

  const params = written.params ?? {};
  if (keys.length === 0 || !isRecord(params)) return written;

  // A bare name replaces a model and keeps its settings, such as the temperature.
  const merged = Object.entries(set).map(([key, value]) => {
    const old = params[key];
    return [
      key,
      typeof value === 'string' && isRecord(old) && 'name' in old
        ? withParam(old, 'name', value)
        : value,
    ];
  });
  return {
    ...written,
    params: { ...params, ...Object.fromEntries(merged) },
    grid: without(written.grid),
    ...(isRecord(written.primary) &&
      keys.includes(String(written.primary.axis)) &&
      untested(written)),
  };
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

  const { params, grid } = written;
  const { values, alternatives } = await withFiles({ params, grid }, beside, disk);
  const { protocol, locate } = await readProtocol(written.protocol, beside, disk);
  const sweep = {
    ...written,
    name: name ?? (derives ? derivedName(base, set) : base),
    seeds: seeds ?? written.seeds,
    ...values,
    ...(protocol !== undefined && { protocol }),
  };
  const data =
    typeof written.items === 'string' ? await readData(beside(written.items), disk) : undefined;
  const submission = { sweep, data, ...(alternatives.length > 0 && { alternatives }) };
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

  // A file that was sent to the dashboard starts no Python.
  const isOwnPython = disk === localDisk && typeof written.python === 'string';

  return {
    submission,
    python: isOwnPython ? sourceIn(String(written.python), beside) : undefined,
    blame: (error) =>
      file.blame(
        error instanceof InputError
          ? new InputError(error.problems.map(flagged).map(locate))
          : error,
      ),
  };
}
