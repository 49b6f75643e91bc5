import type { VNode } from 'preact';
import type { Block, Scene } from '../../../../core/episode/scene.js';
import type { EpisodeView } from '../../../../core/views/episode.js';
import { Notice } from '../parts/notice.js';
import { StateBadge } from '../parts/state-badge.js';
import { Values } from '../parts/values.js';
import { labelText } from '../parts/wording.js';
import { BlockView } from './block-view.js';
import { CallList } from './call-list.js';
import { placeVerdicts } from './place-verdicts.js';
import { openingOf } from './scene-order.js';
import { Scores, VerdictLine } from './scores.js';
import { Timeline, type Place } from './timeline.js';

/** Keeps an episode's opening at hand in later scenes. */
function Opening({ scenes }: { scenes: Scene[] }): VNode | null {
  const notes = openingOf(scenes);
  if (notes.length === 0) return null;

  return (
    <details class="opening">
      <summary>{notes.flatMap(({ label }) => label ?? []).join(' · ') || 'Notes'}</summary>
      {notes.map((block) => (
        <BlockView block={block} />
      ))}
    </details>
  );
}

/** Why an episode lacks the scene that follows those `before`. */
function absenceIn({ scenes, status }: EpisodeView, before: string[]): string {
  const last = scenes.findLast(({ title }) => title !== 'End');
  if (!last) return 'No round has been played.';
  if (!before.includes(last.title)) return 'This episode has no such scene.';
  return `This episode ${status === 'completed' ? 'ended with' : 'has come as far as'} ${last.title}.`;
}

/** One episode at one scene. */
export function Pane({ name, ...place }: Place & { name: string }): VNode {
  const { episode, pair, titles, at } = place;
  const { labels, item, seed, status, failure, scores, scenes, calls } = episode;
  const scene = scenes.find(({ title }) => title === titles[at]);
  const setting = Object.entries({ ...labels, ...(item !== null && { item }), seed });

  // A round without a scene may have calls too; the scene before it takes them.
  const next = scenes.find(({ round }) => scene && round > scene.round)?.round ?? Infinity;
  const from = scene?.round === scenes[0]?.round ? 0 : (scene?.round ?? Infinity);
  // A start or an end in which nobody acts shares its round with a scene that has the calls.
  const acts = ({ blocks }: Scene): boolean =>
    blocks.some(({ kind }) => kind === 'speech' || kind === 'network');
  const isFrame =
    scene && !acts(scene) && scenes.some((other) => other.round === scene.round && acts(other));
  const inScene = isFrame ? [] : calls.filter(({ round }) => round >= from && round < next);

  const verdicts = (scores ?? []).flatMap((score) => placeVerdicts(scenes, score));
  const verdictsOn = (block?: Block): VNode[] =>
    verdicts
      .filter((placed) => placed.scene === scene && placed.block === block)
      .map((placed) => <VerdictLine {...placed} about={!block} />);

  return (
    <section class="pane card" aria-label={name}>
      <div>
        <div class="heading">
          {pair.length > 1 && <h2>{name}</h2>}
          <StateBadge state={status} />
          <Values
            values={Object.fromEntries(setting.map(([key, value]) => [key, labelText(value)]))}
          />
        </div>
        {failure && (
          <Notice tone="bad">
            <strong>Failed: </strong>
            {failure.cause}
            {failure.traceback && <pre>{failure.traceback}</pre>}
            <p>{failure.cure}</p>
          </Notice>
        )}
        <Scores scores={scores} scenes={scenes} />
      </div>
      <div>
        <Timeline {...place} />
      </div>
      <div class="blocks">
        {scene !== scenes[0] && <Opening scenes={scenes} />}
        {scene ? (
          [
            ...scene.blocks.flatMap((block) => [<BlockView block={block} />, ...verdictsOn(block)]),
            ...verdictsOn(),
          ]
        ) : (
          <p class="empty">{absenceIn(episode, titles.slice(0, at))}</p>
        )}
        <CallList calls={inScene} episode={episode} />
      </div>
    </section>
  );
}
