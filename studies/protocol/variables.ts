import { isEngineFact, isModelReplied } from '../../core/events/episode-facts.js';
import type { DataRow } from '../../core/items/read-rows.js';
import type { LogTable } from '../../core/study/data.js';
import type { Row } from '../../core/values/table.js';
import { facts, type ProtocolFact } from './facts.js';
import type { Value } from './language/value.js';
import { programOf, type Params } from './params.js';
import { evolve, initial, type State } from './state.js';
import { plain } from './stored-value.js';
import type { Vocabulary } from './vocabulary.js';

const COLUMNS = { round: 'integer', agent: 'integer', role: 'text', model: 'text' } as const;
const TAKEN = ['episode', 'item', 'seed', ...Object.keys(COLUMNS)];

/** A round as it ended. */
interface Ending {
  round: number;
  state: State;
  /** By seat, the model that it was last asked with, which a fork may have changed. */
  models: Map<number | null, string>;
  played: ProtocolFact[];
}

function cellOf(value: Value | undefined): Row[string] {
  if (value === undefined || value === null) return null;
  return typeof value === 'object' ? JSON.stringify(plain(value)) : value;
}

/** As `seat name`, what agents answered or were set to. */
function givenIn(played: ProtocolFact[]): Set<string> {
  const given = played.flatMap((fact) => {
    if (fact.type === 'agent.acted') return fact.fields.map(({ name }) => `${fact.agent} ${name}`);
    return fact.type === 'variable.set'
      ? fact.changes.map(({ agent }) => `${agent} ${fact.name}`)
      : [];
  });
  return new Set(given);
}

function rowsOf(
  { own, fields, world }: Vocabulary,
  { round, state, models, played }: Ending,
): Row[] {
  const given = givenIn(played);
  const shared = [...world.keys()].map((name) => [
    own.has(name) || TAKEN.includes(name) ? `world_${name}` : name,
    cellOf(state.world.get(name)),
  ]);

  return state.agents.map(({ seat, role, model, values }) => {
    const cells = [...own.keys()].map((name) => {
      // An agent keeps its last answer, which would pass for one of this round.
      const isStale = fields.has(name) && !given.has(`${seat} ${name}`);
      return [
        TAKEN.includes(name) ? `own_${name}` : name,
        isStale ? null : cellOf(values.get(name)),
      ];
    });
    const who = { round, agent: seat, role, model: models.get(seat) ?? model?.name ?? null };
    return { ...who, ...Object.fromEntries([...cells, ...shared]) };
  });
}

/** Each agent's fields and variables, and the world's, as each round ends. */
export const variables: LogTable<Params, DataRow | null> = {
  columns: COLUMNS,

  reader(episode) {
    const { vocabulary } = programOf(episode.params);
    let state = initial(episode);
    let models: Ending['models'] = new Map();

    return (stored) => {
      const asked = stored.filter(isModelReplied).filter(({ forced }) => !forced);
      models = new Map([...models, ...asked.map(({ agent, model }) => [agent, model] as const)]);

      // The first commit has the set-up and `before` too, as round 0.
      const endings = new Map<number, Ending>();
      let round = 0;
      for (const fact of stored.filter((it) => !isEngineFact(it)).map((it) => facts.parse(it))) {
        state = evolve(state, fact);
        round = Math.max(round, ('round' in fact && fact.round) || 0);
        const played = endings.get(round)?.played ?? [];
        played.push(fact);
        endings.set(round, { round, state, models, played });
      }

      const isShown = ({ round, played }: Ending): boolean =>
        round > 0 || played.some(({ type }) => type === 'agent.acted' || type === 'protocol.ended');
      return () => [...endings.values()].filter(isShown).flatMap((it) => rowsOf(vocabulary, it));
    };
  },
};
