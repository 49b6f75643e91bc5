import type { Block, Scene } from '../../../../core/episode/scene.js';
import { shadeOf } from '../parts/shade.js';

/** What one agent, or one kind of note, did in one scene. */
export interface Mark {
  text: string;
  /** Stands in for the text where there is no room. */
  sign: string;
  style: string;
  /** The action or the answer, if the sign is that. */
  isValue?: boolean;
  /** What that value is called, such as "price". */
  name?: string | undefined;
  isTalk?: boolean | undefined;
}

/** By name, a value for each scene that has one. */
export type Tracks<T> = Map<string, Map<string, T>>;

type Tag = Extract<Block, { kind: 'speech' }>['tags'][number];

const SENTENCE_OR_LIST = /^[[{]|[.!?]$/;
const SIGNS = { good: '+', bad: '−', neutral: '·' };

/** Of several values in one scene, a track keeps the last of the highest rank. */
function tracksOf<T>(
  scenes: Scene[],
  read: (block: Block) => [string, T][],
  rank: (value: T) => number = () => 0,
): Tracks<T> {
  const tracks: Tracks<T> = new Map();

  for (const { title, blocks } of scenes) {
    for (const [name, value] of blocks.flatMap(read)) {
      const track = tracks.get(name) ?? new Map<string, T>();
      const earlier = track.get(title);
      if (earlier === undefined || rank(value) >= rank(earlier)) track.set(title, value);
      tracks.set(name, track);
    }
  }
  return tracks;
}

function markOf({ text, tone }: Tag): Mark {
  // A signed score, such as a stance, or a value after a name says more than its tone does.
  const score = /(?<=\s)([+−-]\d|0)(?=$|,)/.exec(text)?.[0];
  const [, name, value] = (tone === 'neutral' && /^(\S+): (.+)$/.exec(text)) || [];

  if (name === undefined || value === undefined)
    return { text, sign: score ?? SIGNS[tone], style: tone };
  if (SENTENCE_OR_LIST.test(value)) return { text: name, sign: SIGNS.neutral, style: tone };
  return { text, sign: value, style: tone, isValue: true, name };
}

function marksIn(block: Block): [string, Mark][] {
  if (block.kind === 'network') {
    return block.nodes.map(({ agent, action, level, valid, forced }): [string, Mark] => {
      const name = `Agent ${agent}`;
      if (forced)
        return [
          name,
          { text: `${action} (forced reply)`, sign: action, style: 'event', isValue: true },
        ];
      if (!valid) return [name, { text: `${action} (no readable reply)`, sign: '×', style: 'bad' }];
      return [name, { text: action, sign: action, style: shadeOf(level), isValue: true }];
    });
  }

  if (block.kind !== 'speech' || !block.tags[0]) return [];
  const isForced = block.tags[0].text === 'forced reply';
  const mark = { ...markOf((isForced && block.tags[1]) || block.tags[0]), isTalk: block.talk };
  return [
    [
      block.speaker,
      isForced ? { ...mark, text: `${mark.text} (forced reply)`, style: 'event' } : mark,
    ],
  ];
}

/** Whether a mark says more than that its agent spoke. */
export function isTelling({ sign, style }: Mark): boolean {
  return sign !== SIGNS.neutral || style !== 'neutral';
}

/** Each agent's action, or the first thing said of its speech. Talk never hides a move of the same round. */
export function agentTracks(scenes: Scene[]): Tracks<Mark> {
  return tracksOf(scenes, marksIn, (mark) => {
    if (mark.style === 'event') return 3;
    return isTelling(mark) ? 1 + Number(!mark.isTalk) : 0;
  });
}

/** Notes that come and go, such as an intervention. Those of the start and the end are no events. */
export function noteTracks(scenes: Scene[]): Tracks<Mark> {
  const tracks = tracksOf<Mark>(
    scenes.filter(({ title }) => title !== 'End'),
    (block) =>
      block.kind === 'note' && block.label && !block.talk
        ? [[block.label, { text: block.label, sign: '◆', style: 'event' }]]
        : [],
  );
  const opening = scenes[0]?.title ?? '';
  return new Map([...tracks].filter(([, marks]) => !marks.has(opening)));
}

/** Numbers that are given once in each of several scenes, such as welfare or coherence. */
export function numberTracks(scenes: Scene[]): Tracks<number> {
  const single = scenes.filter(
    ({ blocks }) => blocks.filter(({ kind }) => kind === 'figures').length === 1,
  );
  const tracks = tracksOf<number>(single, (block) =>
    Object.entries(block.kind === 'figures' ? block.values : {}).flatMap(
      ([name, value]): [string, number][] => (typeof value === 'number' ? [[name, value]] : []),
    ),
  );
  return new Map([...tracks].filter(([, values]) => values.size > 1));
}
