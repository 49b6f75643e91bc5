import { createHash } from 'node:crypto';

/** Words that depend on `basis` alone, and that no compression makes much shorter. */
export function speech(basis: unknown, length = 2000) {
  const shake = createHash('shake256', { outputLength: length });
  const letters = shake.update(JSON.stringify(basis)).digest('base64url');
  return `${letters.replace(/(.{5})./g, '$1 ').slice(0, length - 1)}.`;
}

/** A protocol in which all speak to all, and are shown what they have `heard` or their whole `history`. */
export function talk(agents: number, rounds: number, shown = 'heard', memory = 'chat') {
  const prompt = `{% for m in ${shown} %}Agent {{ m.agent }}: {{ m.say }}\n{% endfor %}Round {{ round }}. Speak.`;
  return {
    rounds,
    roles: { speaker: { count: agents, memory } },
    each_round: [{ ask: 'all', prompt, reply: { say: { type: 'text', to: 'all' } } }],
  };
}
