import { extent } from 'd3-array';
import type { Part } from '../../../analysis/combine.js';
import { decimal } from '../../../analysis/wording.js';
import { counted } from '../../../core/values/text.js';
import { isCoupled } from './coupling-fits.js';
import { gameTable } from './game-table.js';
import { linksIn, onRandomLinks, type Samples } from './samples.js';
import { seriesOf } from './series.js';

export function cellMeans(played: Samples): Part {
  const cells = seriesOf(played, [], { fewest: 1 });
  const entries = cells.flatMap((it) => it.samples.map((sample) => ({ ...it, sample })));
  const [fewest, most] = extent(played.samples.filter(onRandomLinks), linksIn);

  const table = gameTable(entries, {
    name: 'cells',
    title: 'Discounted welfare in every cell',
    caption:
      'The mean over n seeds. Identical episodes count once in the standard deviation and the standard error.',
    main: ['n', 'mean', 'sem', 'distinct'],
    // The two ends of the trend with links, if there is one.
    isMain: ({ sample }) =>
      fewest !== most && onRandomLinks(sample) && [fewest, most].includes(linksIn(sample)),
    fields: {
      n: ['integer', ({ sample }) => sample.n],
      mean: ({ sample }) => sample.mean,
      sd: ({ sample }) => sample.sd,
      sem: ({ sample }) => sample.sem,
      distinct: ['integer', ({ sample }) => sample.distinct.length],
    },
  });

  // The common analysis gives a lone cell's mean, but not beside a test of coupling.
  const lone = played.samples.length === 1 ? played.samples.filter(isCoupled) : [];
  const findings = lone.map(
    ({ mean, n }) => `Mean discounted welfare was ${decimal(mean)} over ${counted(n, 'seed')}.`,
  );
  return [table, { findings }];
}
