// How a timeline writes its marks in the room that it has, and the legend that explains them.
import { extent, groups, max } from 'd3-array';
import { shadeOf } from '../parts/shade.js';
import type { Mark } from './tracks.js';

/** As many as timeline.css has colours for. */
const MOST_CHOICES = 8;
const MOST_ENTRIES = 14;

export interface Notation {
  /** The mark as it is drawn. A sign is whole or absent: the start of a number reads as another. */
  draw(mark: Mark): Mark;
  /** In letters, of the widest sign. */
  width: number;
  legend: Mark[];
  /** What the values are called, such as "price". */
  names: string[];
}

const isNumber = ({ sign }: Mark): boolean => /^[+−-]?\d[\d.]*$/.test(sign);

/** For each choice its initials, if they fit and tell it from the others. Else one letter, or its number. */
function initialsOf(words: string[], room: number): Map<string, string> {
  const whole = words.map(
    (word) =>
      word
        .toUpperCase()
        .match(/(?<!\p{L})\p{L}/gu)
        ?.join('') ?? '',
  );
  if (
    new Set(whole).size === words.length &&
    whole.every(({ length }) => length > 0 && length <= room)
  ) {
    return new Map(words.map((word, at) => [word, whole[at] ?? '']));
  }

  const initials = new Map<string, string>();

  for (const [at, word] of words.entries()) {
    const taken = new Set(initials.values());
    const free = word
      .toUpperCase()
      .match(/\p{L}/gu)
      ?.find((letter) => !taken.has(letter));
    initials.set(word, free ?? `${at + 1}`);
  }
  return initials;
}

/** `marks` are those of all the episodes on the page, and `room` the letters that a column can hold. */
export function notationFor(marks: Mark[], room: number): Notation {
  const values = marks.filter(({ isValue }) => isValue);
  const numbers = values.filter(isNumber);
  const words = [
    ...new Set(values.filter((mark) => !isNumber(mark)).map(({ sign }) => sign)),
  ].sort();
  const choices = words.length <= MOST_CHOICES ? words : [];
  const initials = choices.some(({ length }) => length > room)
    ? initialsOf(choices, room)
    : undefined;

  const numbersFit = marks.filter(isNumber).every(({ sign }) => sign.length <= room);
  const [low = 0, high = 0] = extent(
    numbers.filter(({ style }) => style === 'neutral'),
    ({ sign }) => Number(sign),
  );

  function signOf(mark: Mark): string {
    if (room === 0) return '';
    if (isNumber(mark)) return numbersFit ? mark.sign : '';
    return initials?.get(mark.sign) ?? (mark.sign.length <= room ? mark.sign : '·');
  }

  function styleOf(mark: Mark): string {
    if (!mark.isValue || mark.style !== 'neutral') return mark.style;
    if (isNumber(mark))
      return high > low ? shadeOf((Number(mark.sign) - low) / (high - low)) : mark.style;
    return choices.includes(mark.sign) ? `choice-${choices.indexOf(mark.sign)}` : mark.style;
  }

  const draw = (mark: Mark): Mark => ({ ...mark, sign: signOf(mark), style: styleOf(mark) });
  const isScale = (mark: Mark): boolean => isNumber(mark) && styleOf(mark).startsWith('shade');

  // Numbers in colour alone are explained by the two ends of their scale.
  const scale = marks.filter(isScale).toSorted((a, b) => Number(a.sign) - Number(b.sign));
  const ends = numbersFit ? [] : [...scale.slice(0, 1), ...scale.slice(-1)];
  const isWhole = (mark: Mark): boolean =>
    mark.isValue
      ? signOf(mark) === mark.sign && mark.style !== 'event'
      : signOf(mark) === mark.text;
  const others = marks.filter((mark) => !isScale(mark) && !isWhole(mark));
  const unnamed = (mark: Mark): Mark =>
    mark.name ? { ...mark, text: mark.text.slice(`${mark.name}: `.length) } : mark;
  const alike = groups(
    [...ends, ...others].map(unnamed).map(draw),
    ({ sign, style }) => `${style} ${sign}`,
  );

  const legend = alike.flatMap(([, same]) => {
    const texts = [...new Set(same.map(({ text }) => text))];
    const text = texts.slice(0, 3).join(' / ') + (texts.length > 3 ? ' / …' : '');
    return same.slice(0, 1).map((mark) => ({ ...mark, text }));
  });
  return {
    draw,
    names: [...new Set(values.flatMap(({ name }) => name ?? []))],
    width: max(marks, (mark) => signOf(mark).length) ?? 0,
    legend: legend
      .toSorted((a, b) => a.text.localeCompare(b.text, 'en', { numeric: true }))
      .slice(0, MOST_ENTRIES),
  };
}
