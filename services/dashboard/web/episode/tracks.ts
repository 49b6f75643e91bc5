import type { Block, Scene } from '../../../../core/scene.js';
import { shadeOf } from '../parts/shade.js';

/** What one agent, or one kind of note, did in one scene. */
export interface Mark {
  text: string;
  /** Stands in for the text where there is no room. */
  sign: string;
  style: string;
  /** The action or the answer, if the sign is that. */
  isValue?: boolean;
}

/** By name, a value for each scene that has one. */
export type Tracks<T> = Map<string, Map<string, T>>;

const SIGNS = { good: '+', bad: '−', neutral: '·' };

function tracksOf<T>(scenes: Scene[], read: (block: Block) => [string, T][]): Tracks<T> {
  const tracks: Tracks<T> = new Map();

  for (const { title, blocks } of scenes) {
    for (const [name, value] of blocks.flatMap(read)) {
      tracks.set(name, (tracks.get(name) ?? new Map<string, T>()).set(title, value));
    }
  }
  return tracks;
}

/** Each agent's action, or the first thing said of each speech. */
export function agentTracks(scenes: Scene[]): Tracks<Mark> {
  return tracksOf<Mark>(scenes, (block) => {
    if (block.kind === 'network') {
      return block.nodes.map(({ agent, action, level, valid, forced }): [string, Mark] => {
        const name = `Agent ${agent}`;
        if (forced)
          return [
            name,
            { text: `${action} (forced reply)`, sign: action, style: 'event', isValue: true },
          ];
        if (!valid)
          return [name, { text: `${action} (no readable reply)`, sign: '×', style: 'bad' }];
        return [name, { text: action, sign: action, style: shadeOf(level), isValue: true }];
      });
    }

    if (block.kind !== 'speech' || !block.tags[0]) return [];
    const isForced = block.tags[0].text === 'forced reply';
    const { text, tone } = (isForced && block.tags[1]) || block.tags[0];
    // A signed score, such as a stance, or a value after a name says more than its tone does.
    const score = /(?<=\s)([+−-]\d|0)(?=$|,)/.exec(text)?.[0];
    const value = tone === 'neutral' ? /(?<=^\S+: ).+$/.exec(text)?.[0] : undefined;
    const mark = {
      text,
      sign: value ?? score ?? SIGNS[tone],
      style: tone,
      isValue: value !== undefined,
    };
    return [
      [
        block.speaker,
        isForced ? { ...mark, text: `${text} (forced reply)`, style: 'event' } : mark,
      ],
    ];
  });
}

/** Notes that come and go, such as an intervention. Those of the first scene set the stage. */
export function noteTracks(scenes: Scene[]): Tracks<Mark> {
  const tracks = tracksOf<Mark>(scenes, (block) =>
    block.kind === 'note' && block.label
      ? [[block.label, { text: '◆', sign: '◆', style: 'event' }]]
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
