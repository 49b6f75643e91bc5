import { join } from 'node:path';
import type { EarlierSize } from '../../core/sweep/earlier-size.js';
import type { Murmur } from '../client/connect.js';

/** Returns the path of the page. */
export async function saveReport(
  murmur: Murmur,
  sweep: string | string[],
  {
    out,
    options,
    ...size
  }: { out?: string | undefined; options?: Record<string, unknown> } & EarlierSize,
): Promise<string> {
  const [report, { writeReport }] = await Promise.all([
    murmur.report(sweep, options, size),
    import('../../report/write-report.js'),
  ]);

  // An earlier size's report stands beside the whole one.
  const suffixes = Object.entries(size).flatMap(([key, count]) =>
    count === undefined ? [] : `@${count}-${key}`,
  );
  const name = [sweep].flat().join('+').slice(0, 200) + suffixes.join('');
  return writeReport(report, out ?? join('reports', name));
}
