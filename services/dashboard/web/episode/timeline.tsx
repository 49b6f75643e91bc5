import { extent, tickStep } from 'd3-array';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { EpisodeView } from '../../../../core/views/episode.js';
import { adjust } from '../data/route.js';
import { valueText, words } from '../parts/wording.js';
import { notationFor } from './notation.js';
import {
  agentTracks,
  isTelling,
  noteTracks,
  numberTracks,
  type Mark,
  type Tracks,
} from './tracks.js';

const MOST_AGENTS = 24;
/** Up to this many scenes have room for words. */
const WORDY = 4;
/** Past this many scenes, the columns touch and only some are numbered. */
const DENSE = 24;
/** About how many letters fit across the page. */
const ROW_LETTERS = 100;

export interface Place {
  episode: EpisodeView;
  /** The episodes on the page: this one alone, or beside its control or its parent. */
  pair: EpisodeView[];
  titles: string[];
  at: number;
  /** The scene in which the pair parts. */
  parting: string | undefined;
}

/** `range` is shared by a pair, so that their lines can be compared. */
function Line({ values, range }: { values: (number | undefined)[]; range: number[] }): VNode {
  const [low = 0, high = 0] = extent(range);
  const y = (value: number): number => (high > low ? (high - value) / (high - low) : 0.5);
  const points = values.map((value, at) => (value === undefined ? '' : `${at + 0.5},${y(value)}`));
  // A scene without a value breaks the line.
  const line = points.map((point, at) => point && `${points[at - 1] ? 'L' : 'M'}${point}`);

  return (
    <svg viewBox={`0 -0.2 ${values.length} 1.4`} preserveAspectRatio="none" aria-hidden="true">
      <path d={line.join('')} />
      {values.length <= DENSE && (
        <path class="dots" d={points.map((point) => point && `M${point}h0`).join('')} />
      )}
    </svg>
  );
}

function marksOf({ scenes }: EpisodeView): { tracks: Tracks<Mark>; more: number } {
  const seatOf = (name: string): number => Number(/^Agent (\d+)/.exec(name)?.[1] ?? 0);
  const agents = [...agentTracks(scenes)].sort(([a], [b]) => seatOf(a) - seatOf(b));
  // Of a crowd, it is not worth a row each to see who spoke.
  const isDull =
    agents.length > MOST_AGENTS && !agents.some(([, track]) => [...track.values()].some(isTelling));
  return {
    tracks: new Map([...(isDull ? [] : agents.slice(0, MOST_AGENTS)), ...noteTracks(scenes)]),
    more: isDull ? 0 : agents.length - MOST_AGENTS,
  };
}

/** The scenes from the first to the last that has anything to draw. */
function columnsOf(titles: string[], tracks: Tracks<unknown>[]): string[] {
  const drawn = new Set(
    tracks.flatMap((own) => [...own.values()].flatMap((track) => [...track.keys()])),
  );
  const isDrawn = (title: string): boolean => drawn.has(title);
  return titles.slice(titles.findIndex(isDrawn), titles.findLastIndex(isDrawn) + 1);
}

interface Drawn {
  columns: string[];
  rows: VNode[];
  /** The letters that a column must hold. */
  width: number;
  legend: Mark[];
  names: string[];
  /** Agents that are left out. */
  more: number;
}

function drawn({ episode, pair, titles }: Omit<Place, 'at' | 'parting'>): Drawn {
  const { tracks, more } = marksOf(episode);
  const everyTrack = pair.map((one) => marksOf(one).tracks);
  const everyNumber = pair.map(({ scenes }) => numberTracks(scenes));
  const columns = columnsOf(titles, [...everyTrack, ...everyNumber]);

  const isWordy = columns.length <= WORDY;
  const room = columns.length > DENSE ? 0 : Math.floor(ROW_LETTERS / columns.length / pair.length);
  const everyMark = everyTrack.flatMap((own) =>
    [...own.values()].flatMap((track) => [...track.values()]),
  );
  const { draw, width, legend, names } = notationFor(everyMark, room);

  const marks = [...tracks].map(([name, byTitle]) => (
    <tr>
      <th scope="row" title={name}>
        {name}
      </th>
      {columns.map((title) => {
        const given = byTitle.get(title);
        const mark = given && draw(given);
        return (
          <td
            class={mark?.style}
            title={mark && `${title}: ${mark.text}`}
            onClick={() => adjust({ scene: titles.indexOf(title) + 1 })}
          >
            {isWordy ? mark?.text : mark?.sign}
          </td>
        );
      })}
    </tr>
  ));

  const lines = [...numberTracks(episode.scenes)].map(([name, byTitle]) => {
    const range = everyNumber.flatMap((own) => [...(own.get(name)?.values() ?? [])]);
    const ends = new Set(extent(byTitle.values()).map(valueText));
    return (
      <tr>
        <th scope="row" title={name}>
          {words(name)} <small>{[...ends].join(' to ')}</small>
        </th>
        <td colSpan={columns.length}>
          <Line values={columns.map((title) => byTitle.get(title))} range={range} />
        </td>
      </tr>
    );
  });

  const rows = [...marks, ...lines];
  if (isWordy) return { columns, rows, more, width: 0, legend: [], names: [] };
  return {
    columns,
    rows,
    more,
    legend,
    names,
    width: room && Math.max(width, `${columns.length}`.length),
  };
}

/** The whole episode at a glance: a column for each scene. */
export function Timeline({ at, parting, ...props }: Place): VNode | null {
  const { titles, pair } = props;
  const { columns, rows, width, legend, names, more } = useMemo(
    () => drawn(props),
    [props.episode, pair[0], pair[1]],
  );
  // A single column only repeats its scene, unless there is another episode to compare it with.
  if (rows.length === 0 || columns.length * pair.length < 2) return null;

  const every = columns.length > DENSE ? tickStep(0, columns.length, 8) : 1;
  // A scene may come before the first round, so a round goes by its own number.
  const hasRounds = titles.includes('Round 1');
  const hasRoom = columns.length * pair.length <= DENSE / 2;

  function label(title: string): string | false {
    if (columns.length <= WORDY) return title;
    const number = hasRounds ? Number(/^Round (\d+)$/.exec(title)?.[1]) : titles.indexOf(title) + 1;
    if (Number.isNaN(number))
      return every === 1 && (hasRoom && title.length <= 5 ? title : title.charAt(0));
    return (number === 1 || number % every === 0) && `${number}`;
  }
  const kind = (columns.length > DENSE && 'dense') || (columns.length <= WORDY && 'wordy') || '';

  return (
    <>
      <div class="scroll timeline-frame" tabIndex={0}>
        <table
          class={`timeline ${kind}`}
          style={{ '--columns': columns.length, '--letters': width }}
          aria-label="Timeline"
        >
          <thead>
            <tr>
              <td />
              {columns.map((title) => (
                <th
                  scope="col"
                  class={title === parting ? 'parts' : undefined}
                  title={title === parting ? `${title}, in which the two part` : title}
                  aria-current={title === titles[at] ? 'step' : undefined}
                  onClick={() => adjust({ scene: titles.indexOf(title) + 1 })}
                >
                  {label(title)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>{rows}</tbody>
        </table>
      </div>
      {legend.length + names.length > 0 && (
        <ul class="legend" aria-label="Legend">
          {names.length > 0 && <li>The agents' rows show: {names.map(words).join(', ')}</li>}
          {legend.map(({ sign, style, text }) => (
            <li>
              <span class={style}>{sign}</span> {text}
            </li>
          ))}
        </ul>
      )}
      {more > 0 && (
        <p class="muted">
          The timeline shows the first {MOST_AGENTS} of {MOST_AGENTS + more} agents.
        </p>
      )}
    </>
  );
}
