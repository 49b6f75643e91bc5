// Two episodes may differ in their scenes, so those are matched by title and not by place.
import { max, rollups, sort } from 'd3-array';
import type { Block, Scene } from '../../../../core/episode/scene.js';
import { splitAt } from '../../../../core/values/search-text.js';
import type { Route } from '../data/route.js';

/** The titles of all the episodes' scenes, in order. The end comes last, however early one ends. */
export function titlesOf(pair: { scenes: Scene[] }[]): string[] {
  const places = rollups(
    pair.flatMap(({ scenes }) => scenes.map(({ title, round }, at) => ({ title, round, at }))),
    (same) => ({ round: max(same, ({ round }) => round), at: max(same, ({ at }) => at) }),
    ({ title }) => title,
  );
  return sort(
    places,
    ([title]) => title === 'End',
    ([, { round }]) => round,
    ([, { at }]) => at,
  ).map(([title]) => title);
}

/** The notes that open an episode, such as its question or rules. */
export function openingOf([first]: Scene[]): Extract<Block, { kind: 'note' }>[] {
  const { blocks = [] } = first ?? {};
  const end = blocks.findIndex(({ kind }) => kind !== 'note');
  const notes = blocks.slice(0, end < 0 ? undefined : end).filter((block) => block.kind === 'note');

  // An ask's prompt stands as a note before its first tool call.
  const next = blocks[end];
  const isPrompt = next?.kind === 'tool' && notes.at(-1)?.label === `To ${next.speaker}`;
  return isPrompt ? notes.slice(0, -1) : notes;
}

function saidIn(block: Block): string[] {
  if (block.kind === 'tool') return [block.arguments, block.result];
  return block.kind === 'speech' ? [block.text] : [];
}

/** From 0, the scene that the URL gives by number or title, or else the first with what was searched for. */
export function placeIn(
  titles: string[],
  scenes: Scene[],
  { scene, search = '' }: Route['query'],
): number {
  const sought = (read: (block: Block) => string[]): string | undefined =>
    scenes.find(({ blocks }) =>
      blocks.flatMap(read).some((text) => splitAt(text, search).length > 1),
    )?.title;
  const title =
    scene ?? sought(saidIn) ?? sought((block) => (block.kind === 'note' ? [block.text] : []));

  const at = titles.indexOf(title ?? '');
  return at >= 0 ? at : Math.max(1, Math.min(titles.length, Math.trunc(Number(scene)) || 1)) - 1;
}

function callsIn(block: Block): (string | null | undefined)[] {
  if (block.kind === 'network') return block.nodes.map(({ call }) => call);
  return 'call' in block ? [block.call] : [];
}

/** The scene that shows a call, or else its round. A start and an end share their round with another scene. */
export function sceneOf(scenes: Scene[], round: number, call?: string | null): Scene | undefined {
  const own = scenes.filter((scene) => scene.round === Math.max(1, round));
  const showing = own.find(({ blocks }) => call && blocks.flatMap(callsIn).includes(call));
  return showing ?? own.find(({ title }) => (title === 'Start') === (round === 0)) ?? own[0];
}
