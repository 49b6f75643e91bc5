import { groups } from 'd3-array';
import type { Claim } from '../../../core/study/claim.js';
import type { Columns, Row } from '../../../core/values/table.js';
import { FEWEST_CLUSTERS } from '../../../stats/bootstrap.js';
import { clusteredOls, type Coefficient, type Regression } from '../../../stats/clustered-ols.js';
import { addMoments, emptyMoments, type Moments } from '../../../stats/moments.js';
import { hasBothKindsOfPeer, restrictedTo, type Predictor } from './coupling-moments.js';
import type { GameCell, Results } from './results.js';
import { seriesOf, WIRING, type Series } from './samples.js';
import type { Basis } from './table-section.js';

export const PAPERS: Predictor[] = ['intercept', 'observed', 'unobserved', 'own'];
export const CONTROLLED: Predictor[] = [...PAPERS, 'summary'];

/**
 * Whatever moves a whole group shows more in the mean of the larger set of peers. With the mean of
 * all peers held still too, only knowing who is observed gives the gap a slope.
 */
const DECISIVE: Predictor[] = ['gap', 'intercept', 'own', 'summary', 'all'];

export interface Coupling extends Basis {
  labels: Row;
  /** One for each distinct episode, and their sums for each seed. */
  episodes: Moments[];
  seeds: Moments[];
  gap: Coefficient | null;
  claim: Claim;
}

export function isCoupled({ params }: GameCell): boolean {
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

function couplingOf({ samples }: Series, model: string, name: string, labels: Row): Coupling {
  const played = samples
    .flatMap(({ distinct }) => distinct)
    .flatMap(({ seed, coupling }) => {
      const moments = coupling.get(model);
      return moments ? [{ seed, moments }] : [];
    });
  const seeds = groups(played, ({ seed }) => seed).map(([, same]) => {
    const total = emptyMoments(same[0]?.moments.predictors ?? 0);
    for (const { moments } of same) addMoments(total, moments);
    return total;
  });

  const gap = fit(DECISIVE, seeds)?.coefficients[0] ?? null;
  const obstacle = obstacleTo(gap, seeds.length);
  const p = obstacle ? null : (gap?.p ?? null);
  const claim = { name: `whether agents follow those they observe in ${name}`, p, obstacle };
  const episodes = played.map(({ moments }) => moments);
  return { name, labels, samples, episodes, seeds, gap, claim };
}

/** One for each game, and for each model where a group mixes several. */
export function couplingsIn(results: Results): { columns: Columns; couplings: Coupling[] } {
  const { columns, series } = seriesOf(results, WIRING, { among: isCoupled, fewest: 1 });

  const modelsIn = ({ cells }: Series): string[] => [
    ...new Set([cells[0]?.params.model ?? []].flat().map(({ name }) => name)),
  ];
  const mixed = series.some((found) => modelsIn(found).length > 1);

  const couplings = series.flatMap((found) =>
    modelsIn(found).map((model, _, models) => {
      const name = models.length > 1 ? `${model} agents of ${found.name}` : found.name;
      const labels = { ...found.labels, ...(mixed && { agent_model: model }) };
      return couplingOf(found, model, name, labels);
    }),
  );
  return { columns: { ...columns, ...(mixed && { agent_model: 'text' }) }, couplings };
}
