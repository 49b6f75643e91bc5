import { join } from 'node:path';
import type { EarlierSize } from '../../core/sweep/earlier-size.js';
import type { Murmur } from '../client/connect.js';

interface Wanted extends EarlierSize {
  /** By default a folder in `cwd`'s reports/. */
  out?: string | undefined;
  cwd?: string;
  options?: Record<string, unknown>;
}

/** `path` is that of the page. */
export async function saveReport(
  murmur: Murmur,
  sweeps: string[],
  { out, cwd = '', options, extensions, seeds }: Wanted = {},
): Promise<{ path: string; findings: string[]; warnings: string[] }> {
  const [report, { writeReport }] = await Promise.all([
    murmur.report(sweeps, options, { extensions, seeds }),
    import('../../report/write-report.js'),
  ]);

  // An earlier size's report stands beside the whole one.
  const suffixes = Object.entries({ extensions, seeds }).flatMap(([key, count]) =>
    count === undefined ? [] : `@${count}-${key}`,
  );
  const name = sweeps.join('+').slice(0, 200) + suffixes.join('');
  const path = await writeReport(report, out ?? join(cwd, 'reports', name));
  return { path, findings: report.findings, warnings: report.warnings };
}
