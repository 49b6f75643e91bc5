/** Text that Postgres and JSON consumers can hold: no NUL and no lone surrogate. */
export function storable(text: string): string {
  // `toWellFormed` copies even a sound text, and a conversation would then be held twice.
  return (text.isWellFormed() ? text : text.toWellFormed()).replaceAll('\0', '\uFFFD');
}

/** The start of a text, on one line, for a message. */
export function excerpt(text: string, length = 200): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return storable(line.length > length ? `${line.slice(0, length)}…` : line);
}

/** "1 seed", "1,080 episodes". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? noun : plural}`;
}

/** "640 kB", "9.1 GB". */
export function bytesText(bytes: number): string {
  const units = ['bytes', 'kB', 'MB', 'GB', 'TB'];
  const rounded = Number(bytes.toPrecision(2));
  const step = Math.min(Math.floor(Math.log10(Math.max(1, rounded)) / 3), units.length - 1);
  return `${(rounded / 1000 ** step).toLocaleString('en-US')} ${units[step]}`;
}

/** A text as a regular expression that matches it. */
export function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
