import type { VNode } from 'preact';
import type { Block, Scene } from '../../../../core/episode/scene.js';
import { Notice } from '../parts/notice.js';
import { StateBadge } from '../parts/state-badge.js';
import { Values } from '../parts/values.js';
import { labelText } from '../parts/wording.js';
import { BlockView } from './block-view.js';
import { CallList } from './call-list.js';
import { Timeline, type Place } from './timeline.js';

/** The notes that open an episode, such as its question or rules, kept at hand in later scenes. */
function Opening({ blocks }: { blocks: Block[] }): VNode | null {
  const end = blocks.findIndex(({ kind }) => kind !== 'note');
  const notes = blocks.slice(0, end < 0 ? undefined : end).filter((block) => block.kind === 'note');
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

/** One episode at one scene. */
export function Pane({ name, ...place }: Place & { name: string }): VNode {
  const { episode, pair, titles, at } = place;
  const { labels, item, seed, status, failure, scenes, calls } = episode;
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
            <p>{failure.cure}</p>
          </Notice>
        )}
      </div>
      <div>
        <Timeline {...place} />
      </div>
      <div class="blocks">
        {scene !== scenes[0] && <Opening blocks={scenes[0]?.blocks ?? []} />}
        {scene ? (
          scene.blocks.map((block) => <BlockView block={block} />)
        ) : (
          <p class="empty">
            {scenes.length === 0 ? 'No round has been played.' : 'This episode has no such scene.'}
          </p>
        )}
        <CallList calls={inScene} episode={episode} />
      </div>
    </section>
  );
}
