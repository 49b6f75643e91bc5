import { extent } from 'd3-array';
import { combine } from '../../../analysis/combine.js';
import { decimal } from '../../../analysis/wording.js';
import type { Section } from '../../../core/study/claim.js';
import { counted } from '../../../core/values/text.js';
import { isCoupled } from './coupling-fits.js';
import type { Results } from './results.js';
import { onRandomLinks, seriesOf, type Sample } from './samples.js';
import { tableSection } from './table-section.js';

/** The places of the two ends of the trend with links, if there is one. */
function endsOfTrend(samples: Sample[]): number[] {
  const links = samples.map(({ cell }) => (onRandomLinks(cell) ? cell.params.links : undefined));
  const [fewest, most] = extent(links, (it) => it);
  return fewest === most ? [] : links.flatMap((it, at) => (it === fewest || it === most ? at : []));
}

export function cellMeans(results: Results): Section {
  const { columns, series } = seriesOf(results, [], { fewest: 1 });

  // The common analysis gives a lone cell's mean, but not beside a test of coupling.
  const lone = results.cells.length === 1 && results.cells.some(isCoupled) ? series : [];
  const findings = lone
    .flatMap(({ samples }) => samples)
    .map(
      ({ mean, n }) => `Mean discounted welfare was ${decimal(mean)} over ${counted(n, 'seed')}.`,
    );

  const table = tableSection(
    {
      name: 'cells',
      title: 'Discounted welfare in every cell',
      caption:
        'The mean over n seeds. Identical episodes count once in the standard deviation and the standard error.',
      main: ['n', 'mean', 'sem', 'distinct'],
      mainRows: endsOfTrend(series.flatMap(({ samples }) => samples)),
      columns: { ...columns, n: 'integer', distinct: 'integer' },
    },
    series.flatMap(({ name, labels, samples }) =>
      samples.map(({ n, mean, sd, sem, distinct }) => {
        const row = { ...labels, n, mean, sd, sem, distinct: distinct.length };
        return { name, samples, row: () => row };
      }),
    ),
  );
  return combine([table, { findings }]);
}
