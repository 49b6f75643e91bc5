import { groups } from 'd3-array';
import type { Claim } from '../../../core/study/claim.js';
import type { Columns } from '../../../core/values/table.js';
import { FEWEST_CLUSTERS } from '../../../stats/bootstrap.js';
import { clusteredOls, type Coefficient, type Regression } from '../../../stats/clustered-ols.js';
import { pooled, type Moments } from '../../../stats/moments.js';
import { hasBothKindsOfPeer, restrictedTo, type Predictor } from './coupling-moments.js';
import type { Sample, Samples } from './samples.js';
import { seriesOf, WIRING, type Series } from './series.js';

export const PAPERS: Predictor[] = ['intercept', 'observed', 'unobserved', 'own'];
export const CONTROLLED: Predictor[] = [...PAPERS, 'summary'];

/**
 * Whatever moves a whole group shows more in the mean of the larger set of peers. With the mean of
 * all peers held still too, only knowing who is observed gives the gap a slope.
 */
const DECISIVE: Predictor[] = ['gap', 'intercept', 'own', 'summary', 'all'];

export interface Coupling extends Series {
  /** One for each distinct episode, and their sums for each seed. */
  episodes: Moments[];
  seeds: Moments[];
  gap: Coefficient | null;
  claim: Claim;
}

export function isCoupled({ params }: Sample): boolean {
  return hasBothKindsOfPeer(params) && params.rounds > 1;
}

export function fit(predictors: Predictor[], clusters: Moments[]): Regression | null {
  return clusteredOls(clusters.map((moments) => restrictedTo(predictors, moments)));
}

function obstacleTo(gap: Coefficient | null, seeds: number): string | undefined {
  if (seeds === 0) return 'no valid action had both observed and unobserved peers';
  if (seeds < FEWEST_CLUSTERS) {
    return `a test needs ${FEWEST_CLUSTERS} seeds with distinct episodes, and this has ${seeds}`;
  }
  return gap?.se ? undefined : 'the actions vary too little for a test';
}

function couplingOf(series: Series, model: string): Coupling {
  const played = series.samples
    .flatMap(({ distinct }) => distinct)
    .flatMap(({ unit: { seed }, coupling }) => {
      const moments = coupling.get(model);
      return moments ? [{ seed, moments }] : [];
    });
  const bySeed = groups(played, ({ seed }) => seed);
  const seeds = bySeed.map(([, same]) => pooled(same.map(({ moments }) => moments)));

  const gap = fit(DECISIVE, seeds)?.coefficients[0] ?? null;
  const obstacle = obstacleTo(gap, seeds.length);
  const p = obstacle ? null : (gap?.p ?? null);
  const name = `whether agents follow those they observe in ${series.name}`;
  const episodes = played.map(({ moments }) => moments);
  return { ...series, episodes, seeds, gap, claim: { name, p, obstacle } };
}

/** One for each game, and for each model where a group mixes several. */
export function couplingsIn(played: Samples): Coupling[] {
  const all = seriesOf(played, WIRING, { among: isCoupled, fewest: 1 });
  const modelsIn = ({ samples }: Series): string[] => [
    ...new Set([samples[0]?.params.model ?? []].flat().map(({ name }) => name)),
  ];
  const mixed = all.some((series) => modelsIn(series).length > 1);

  return all.flatMap((series) =>
    modelsIn(series).map((model, _, models) => {
      const name = models.length > 1 ? `${model} agents of ${series.name}` : series.name;
      const labels = { ...series.labels, agent_model: model };
      const columns: Columns = { ...series.columns, ...(mixed && { agent_model: 'text' }) };
      return couplingOf({ ...series, name, labels, columns }, model);
    }),
  );
}
