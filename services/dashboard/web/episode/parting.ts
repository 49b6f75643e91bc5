import { group } from 'd3-array';
import type { Block, Scene } from '../../../../core/episode/scene.js';
import type { EpisodeView } from '../../../../core/views/episode.js';

type Played = Pick<EpisodeView, 'scenes' | 'calls'>;

/** What an agent said or did. Its prompt, links and payoff may differ by design. */
interface Deed {
  /** Who, and in which step. */
  by: string;
  text: string;
  call: string | null | undefined;
}

function deedsIn(block: Block): Deed[] {
  if (block.kind === 'network')
    return block.nodes.map(({ agent, action, call }) => ({ by: `${agent}`, text: action, call }));
  if (block.kind !== 'speech' && block.kind !== 'tool') return [];

  const { speaker, call } = block;
  if (block.kind === 'tool') return [{ by: speaker, text: block.tool + block.arguments, call }];
  return [{ by: `${speaker} ${block.step}`, text: block.text, call }];
}

/** By scene, and then by agent and step, the deeds of the models, or else of the rule-based agents. */
function conductOf({ scenes, calls }: Played, ofModels: boolean): Map<string, Map<string, Deed[]>> {
  const asks = new Map<unknown, string>(
    calls
      .filter(({ agent }) => agent !== null)
      .map(({ call, agent, purpose }) => [call, `${agent} ${purpose}`]),
  );

  function deedsOf({ blocks }: Scene): Map<string, Deed[]> {
    const deeds = blocks.flatMap(deedsIn).filter(({ call }) => !ofModels || asks.has(call));
    return group(deeds, ({ call, by }) => (ofModels && asks.get(call)) || by);
  }
  return new Map(scenes.map((scene) => [scene.title, deedsOf(scene)]));
}

/**
 * The title of the first scene in which an agent acts differently in a step that both episodes have.
 * Where models play, rule-based agents are part of the treatment, and do not count.
 */
export function partingOf(pair: Played[], titles: string[]): string | undefined {
  const ofModels = pair.every(({ calls }) => calls.some(({ agent }) => agent !== null));
  const [own, other] = pair.map((episode) => conductOf(episode, ofModels));

  return titles.find((title) =>
    [...(own?.get(title) ?? [])].some(([by, deeds]) =>
      other
        ?.get(title)
        ?.get(by)
        ?.some(({ text }, at) => text !== (deeds[at]?.text ?? text)),
    ),
  );
}
