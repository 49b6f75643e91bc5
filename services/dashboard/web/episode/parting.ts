import type { Scene } from '../../../../core/episode/scene.js';
import type { EpisodeView } from '../../../../core/views/episode.js';

/** What the agents said and did. Their prompts, links and payoffs may differ by design. */
function conductIn({ blocks }: Scene): string {
  const deeds = blocks.flatMap((block) => {
    if (block.kind === 'speech') return [block.text];
    return block.kind === 'network' ? block.nodes.map(({ action }) => action) : [];
  });
  return JSON.stringify(deeds);
}

/** The title of the first scene in which the agents of a pair act differently, if there is one yet. */
export function partingOf(
  pair: Pick<EpisodeView, 'scenes' | 'status'>[],
  titles: string[],
): string | undefined {
  const conducts = pair.map(
    ({ scenes }) => new Map(scenes.map((scene) => [scene.title, conductIn(scene)])),
  );

  return titles.find((title) => {
    // An unfinished episode may yet play a scene that it lacks.
    const known = pair.flatMap(
      ({ status }, at) => conducts[at]?.get(title) ?? (status === 'completed' ? '[]' : []),
    );
    return new Set(known).size > 1;
  });
}
