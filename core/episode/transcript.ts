import { isSaid } from '../calls/kinds.js';
import { isEngineFact, isModelReplied, type ModelReplied } from '../events/episode-facts.js';
import type { Fact } from '../events/fact.js';
import { upcastFacts } from '../events/upcast.js';
import { isCut, markedIfCut } from '../replies/ending.js';
import { withoutThinking } from '../replies/thinking.js';
import type { Study } from '../study/study.js';
import { canonical } from '../values/hash.js';
import { isRecord } from '../values/is-record.js';
import { storable } from '../values/text.js';
import type { Episode } from './episode.js';
import { turnSchema, type PlayedTurn, type Turn } from './turn.js';

export const NO_REPLY = '[no readable reply]';

function turnOf({
  round,
  agent,
  purpose,
  reply,
  thinking,
  finish,
  valid,
  call,
}: ModelReplied): PlayedTurn {
  // A trace that was cut off before it was closed has no tag, and is the whole reply.
  const speech = thinking === reply.trim() ? '' : withoutThinking(reply);
  return {
    round,
    ...(agent === null ? { speaker: purpose } : { speaker: `Agent ${agent}`, step: purpose }),
    text: valid ? markedIfCut(speech, isCut(finish)) : NO_REPLY,
    call,
  };
}

/** Each question's last reply. Only the facts tell what rule-based agents did. */
function usualTurns(facts: Fact[], { params }: Episode): PlayedTurn[] {
  const replies = facts.filter(isModelReplied).filter(isSaid);
  const last = new Map(replies.map((it) => [`${it.round} ${it.purpose} ${it.agent}`, it]));
  if (last.size > 0) return [...last.values()].map(turnOf);

  const unshown = ['type', 'round', 'call', ...Object.keys(isRecord(params) ? params : {})];
  let round = 1;
  return facts
    .filter((fact) => !isEngineFact(fact))
    .map((fact) => {
      if ('round' in fact && typeof fact.round === 'number') round = fact.round;
      const fields = Object.entries(fact).filter(([name]) => !unshown.includes(name));
      return { round, speaker: fact.type, text: canonical(Object.fromEntries(fields)) };
    });
}

export function turnsOf(study: Study, stored: Fact[], episode: Episode): PlayedTurn[] {
  const facts = upcastFacts(study, stored);
  const own = facts.filter((fact) => !isEngineFact(fact));
  return study.transcript?.(own, episode) ?? usualTurns(facts, episode);
}

/** What a judge reads of an episode. */
export function transcriptOf(study: Study, stored: Fact[], episode: Episode): Turn[] {
  return turnsOf(study, stored, episode).map((turn) =>
    turnSchema.parse({ ...turn, text: storable(turn.text) }),
  );
}
