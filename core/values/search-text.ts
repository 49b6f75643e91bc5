import { storable } from './text.js';

const AROUND = 60;

/** In lower case, with every letter at the place that it had. */
export function folded(text: string): string {
  return text.replace(/\p{Changes_When_Lowercased}/gu, (capital) => {
    const small = capital.toLowerCase();
    return small.length === capital.length ? small : capital;
  });
}

/** A text that is searched for: as it is, and as it stands inside a reply in JSON. */
export function spellingsOf(wanted: string): string[] {
  const plain = folded(wanted);
  return [...new Set([plain, JSON.stringify(plain).slice(1, -1)])];
}

/** A text in parts, of which every second one is `wanted` in any case. */
export function splitAt(text: string, wanted: string): string[] {
  if (wanted === '') return [text];

  let end = 0;
  const take = (length: number): string => text.slice(end, (end += length));
  return folded(text)
    .split(folded(wanted))
    .flatMap(({ length }, at) => (at === 0 ? [take(length)] : [take(wanted.length), take(length)]));
}

/** The first place at which a text holds `wanted`, with some of what is on either side. */
export function surrounding(text: string, wanted: string): string {
  const places = spellingsOf(wanted).map((spelling) => folded(text).indexOf(spelling));
  const at = places.find((place) => place >= 0) ?? 0;
  const [start, end] = [Math.max(0, at - AROUND), at + wanted.length + AROUND];
  return storable(
    `${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`,
  );
}
