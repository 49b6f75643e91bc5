import { groups } from 'd3-array';
import { isSaid } from '../calls/kinds.js';
import { isEngineFact, isModelReplied, type ModelReplied } from '../events/episode-facts.js';
import type { Fact } from '../events/fact.js';
import { isCut } from '../replies/ending.js';
import { withoutThinking } from '../replies/thinking.js';
import type { Study } from '../study/study.js';
import { canonical } from '../values/hash.js';
import { valueSchema } from '../values/table.js';
import type { Episode } from './episode.js';
import type { Block, Scene } from './scene.js';

/** An episode so far as scenes: the study's own, or else each round's replies and facts. */
export function scenesOf(study: Study, facts: Fact[], episode: Episode): Scene[] {
  const own = facts.filter((fact) => !isEngineFact(fact));
  if (study.show) return study.show(own, episode);

  // A fact that names no round follows the replies of its own round in the log.
  let round = 1;
  const blocks = facts.flatMap((fact) => {
    if ('round' in fact && typeof fact.round === 'number') round = fact.round;
    if (isModelReplied(fact)) return isSaid(fact) ? [{ round, block: speechOf(fact) }] : [];
    return isEngineFact(fact) ? [] : [{ round, block: figuresOf(fact) }];
  });

  return groups(blocks, (entry) => entry.round).map(([round, entries]) => ({
    title: `Round ${round}`,
    round,
    blocks: entries.map(({ block }) => block),
  }));
}

function speechOf({ agent, purpose, attempt, valid, finish, reply, call }: ModelReplied): Block {
  const faults = Object.entries({ 're-asked': attempt > 1, cut: isCut(finish), unreadable: !valid })
    .filter(([, happened]) => happened)
    .map(([text]) => ({ text, tone: 'bad' as const }));

  return {
    kind: 'speech',
    speaker: agent === null ? purpose : `Agent ${agent}`,
    text: withoutThinking(reply),
    tags: [...(agent === null ? [] : [{ text: purpose, tone: 'neutral' as const }]), ...faults],
    call,
  };
}

function figuresOf({ type, ...fields }: Fact): Block {
  const values = Object.entries(fields)
    .filter(([name, value]) => !['round', 'call'].includes(name) && value !== undefined)
    .map(([name, value]) => [name, valueSchema.catch(canonical(value)).parse(value)]);
  return { kind: 'figures', values: { fact: type, ...Object.fromEntries(values) } };
}
