import type { Disk } from '../../adapters/files/disk.js';
import { InputError } from '../../core/input/errors.js';
import { namingFor, type Naming } from '../../core/items/column-names.js';
import type { Submission } from '../../core/sweep/file.js';
import { namesOfAnyKind } from '../../studies/protocol/any-kind.js';
import { withFiles } from './file-values.js';
import { withFrames } from './frames.js';
import { overridden, overriddenAsMeant } from './overridden.js';
import type { ProtocolFile } from './protocol-file.js';

type Written = Record<string, unknown>;

interface Sources {
  beside(path: string): string;
  disk: Disk;
  protocol: ProtocolFile;
}

async function valuesIn(
  { params, grid }: Written,
  { beside, disk, protocol: own }: Sources,
  naming?: Naming,
): Promise<Pick<Submission, 'sweep' | 'alternatives'>> {
  const read = (sections: Written, from: typeof beside): ReturnType<typeof withFiles> =>
    withFiles(sections, { beside: from, disk, naming });

  const { values, alternatives } = await read({ params, grid }, beside);
  const { protocol } = (await read(withFrames({ protocol: own.protocol }, naming), own.beside))
    .values;
  return {
    sweep: { ...values, ...(protocol !== undefined && { protocol }) },
    ...(alternatives.length > 0 && { alternatives }),
  };
}

/**
 * A sweep's `params`, `grid` and `protocol`, with its files and with `--set`. They are read as today and
 * as in the first edition, since the sweep may be a stored one. What only today refuses is among the `slips`.
 */
export async function sweepValues(
  written: Written,
  set: Written,
  sources: Sources,
): Promise<Omit<Submission, 'data'>> {
  const first = await valuesIn(overridden(withFrames(written), withFrames(set)), sources);

  // A built-in study or a plugin has a schema, which gives each value its type.
  const isOpen = written.study === undefined || written.protocol !== undefined;
  const { protocol, params, grid } = first.sweep;
  const anyKind = namesOfAnyKind(protocol);

  try {
    const naming = isOpen ? namingFor(protocol, [params, grid]) : undefined;
    const keepsKind = (key: string): boolean => isOpen && !anyKind.includes(key);
    const meant = overriddenAsMeant(
      withFrames(written, naming),
      withFrames(set, naming),
      keepsKind,
    );
    const today = await valuesIn(meant, sources, naming);

    const isAlike = JSON.stringify(today.sweep) === JSON.stringify(first.sweep);
    return isAlike ? today : { ...today, first_edition: first };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...first, slips: error.problems };
  }
}
