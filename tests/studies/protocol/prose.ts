import { EDITION } from '../../../core/sweep/defaults.js';
import { play, type Asked } from './play.js';

/**
 * A speaker gives `prose` to a free ask, and `restated` when it is asked again. Then a listener is
 * shown all that it heard, and the speaker gets another turn.
 */
export async function speak(
  reply: object,
  prose: string,
  restated: unknown = 'Hm.',
  edition = EDITION,
) {
  const protocol = {
    edition,
    seating: 'fixed',
    roles: { speaker: null, listener: null },
    each_round: [
      { ask: 'speaker', name: 'turn', prompt: 'Q', format: 'free', reply },
      { ask: 'all', name: 'next', prompt: 'Heard: {{ heard }}', reply: { more: { type: 'text' } } },
    ],
  };
  const script = ({ step, messages }: Asked) => {
    if (step === 'next') return 'Fine.';
    return messages.length === 1 ? prose : restated;
  };

  const played = await play(protocol, script);
  const [{ fields, valid }] = played.of('agent.acted');
  const [speakers, listeners] = played.asked.filter(({ step }) => step === 'next');
  return {
    ...played,
    valid,
    values: Object.fromEntries(fields.map(({ name, value }) => [name, value])),
    again: played.asked.filter(({ step }) => step === 'turn')[1],
    memory: speakers.messages.slice(0, -1).map(({ content }) => content),
    heard: listeners.prompt,
  };
}
