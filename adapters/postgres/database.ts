/** Integers of 64 bits arrive as numbers. */
export interface Sql {
  query<Row = never>(text: string, params?: unknown[]): Promise<Row[]>;
  /** Several statements, without parameters. */
  script(text: string): Promise<void>;
}

export interface Database extends Sql {
  transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  /** Throws if its own disk has no room to delete these sweeps. A server's disk is out of sight. */
  checkRoomToDelete?(sql: Sql, sweeps: { id: number; name: string }[]): Promise<void>;
  /** Takes deleted rows off the disk. A server has none of this, since it vacuums by itself. */
  reclaim?(): Promise<void>;
  close(): Promise<void>;
}

/** The classes of advisory lock. */
export const LOCKS = { schema: 7410, projection: 7411, shares: 7412, name: 7413 };

export function quoted(identifier: string): string {
  return `"${identifier.replaceAll('"', '""')}"`;
}
