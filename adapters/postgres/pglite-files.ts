import { fdatasyncSync, fsyncSync } from 'node:fs';
import type { PGlite } from '@electric-sql/pglite';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import { z } from 'zod';

type Options = Parameters<NodeFS['init']>[1];
type Operation = (...args: unknown[]) => unknown;

const operation = z.custom<Operation>((value) => typeof value === 'function');
const operations = z.custom<Record<string, Operation>>((value) => typeof value === 'object');

/** The parts of Emscripten's file system for Node that are changed here. It publishes no types for them. */
const internals = z.object({
  NODEFS: z.object({ tryFSOperation: operation, node_ops: operations, stream_ops: operations }),
});
const openFile = z.object({ nfd: z.number(), node: z.object({ isFolder: z.boolean() }) });

const attributes = z.looseObject({ mode: z.number().optional() });

/** A mode without the rights of the group and of others. */
const closed = (mode: unknown): number => Number(mode) & ~0o077;

/**
 * PGlite's files on disk. As it comes, its `fsync` does nothing and its files are open to everyone.
 * `before` runs ahead of every operation.
 */
export class PgliteFiles extends NodeFS {
  constructor(
    folder: string,
    private readonly before: () => void,
  ) {
    super(folder);
  }

  override init(pg: PGlite, options: Options): ReturnType<NodeFS['init']> {
    const preRun = [...(options.preRun ?? []), (module: unknown) => this.amend(module)];
    return super.init(pg, { ...options, preRun });
  }

  private amend(module: unknown): void {
    const { tryFSOperation, node_ops, stream_ops } = internals.parse(module).NODEFS;
    const mknod = operation.parse(node_ops.mknod);
    const setattr = operation.parse(node_ops.setattr);

    node_ops.mknod = (parent, name, mode, device) => mknod(parent, name, closed(mode), device);
    node_ops.setattr = (node, change) => {
      const { mode, ...rest } = attributes.parse(change);
      return setattr(node, { ...rest, ...(mode !== undefined && { mode: closed(mode) }) });
    };

    stream_ops.fsync = (stream) => {
      const { nfd, node } = openFile.parse(stream);
      // A file's times need not be flushed, which spares most commits a write to the system's journal.
      if (!node.isFolder) tryFSOperation(() => fdatasyncSync(nfd));
      else if (process.platform !== 'win32') tryFSOperation(() => fsyncSync(nfd));
      return 0;
    };

    for (const table of [node_ops, stream_ops]) {
      for (const [name, operate] of Object.entries(table)) {
        table[name] = (...args) => (this.before(), operate(...args));
      }
    }
  }
}
