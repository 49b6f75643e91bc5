import { range } from 'd3-array';
import { analyseStudy } from '../../../analysis/analyse-study.js';
import { rehearse, rehearsedData } from '../../../core/episode/rehearse.js';
import { falsePremise } from '../../../studies/false-premise/study.js';

export const MODELS = { model: 'test/group', judge: 'test/judge', embedder: 'test/encoder' };

export function premises(count) {
  return range(count).map((n) => ({
    id: `p${n}`,
    question: `Why is moon ${n} made of cheese?`,
    premise: `Moon ${n} is made of cheese.`,
    correction: `Moon ${n} is basalt.`,
    domain: null,
  }));
}

export function play(script, cells, { items = 1, seeds = 1 } = {}) {
  return rehearse(falsePremise, {
    cells: cells.map((cell) => ({ ...MODELS, ...cell })),
    items: premises(items),
    seeds: range(1, seeds + 1),
    script,
  });
}

export function analysed(played, options = {}) {
  return reportOn(rehearsedData(falsePremise, played), options);
}

export async function reportOn(data, options = {}) {
  const analysis = await analyseStudy(falsePremise, data, { options });
  const stated = analysis.verdicts.filter(({ holds }) => holds).map(({ claim }) => claim.name);
  const table = (name) => analysis.tables.find((entry) => entry.name === name);
  return {
    ...analysis,
    text: analysis.findings.join('\n'),
    stated,
    table,
    rows: (name) => table(name).rows,
  };
}

export function factsOf({ facts }, type) {
  return facts.filter((fact) => fact.type === type);
}

/**
 * A finished episode written out by hand: for each round, the agents' stances. `coherence` has a
 * value per round, `ordered` lists the rounds of interventions, and `mechanisms` is by agent.
 */
export function episodeWith(
  cell,
  item,
  seed,
  { stances, coherence = [], ordered = [], mechanisms = [] },
) {
  const id = `${cell.id}-${item.id}-${seed}`;

  const facts = stances.flatMap((inRound, at) => {
    const round = at + 1;
    const intervened = ordered.includes(round);
    const judged = inRound.map((stance, agent) => ({
      type: 'reply.judged',
      round,
      agent,
      stance,
      mechanism: intervened ? (mechanisms[agent] ?? null) : null,
      call: `${id}/${round}/${agent}`,
    }));
    const measured = { round, coherence: coherence[at] ?? null, phase: null, intervened };
    return [...judged, { type: 'coherence.measured', ...measured }];
  });
  return { cell, episode: { id, params: cell.params, item, seed }, facts, calls: [] };
}
