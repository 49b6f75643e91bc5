import type { Tokens } from '../../../core/calls/spend.js';
import type { Value } from '../../../core/values/table.js';

export function amount(value: number): string {
  const digits =
    Math.abs(value) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 };
  return value.toLocaleString('en-US', digits);
}

/** The share of the input that was read from a cache. Without any, the server may just not say. */
export function cachedShare({ input_tokens, cached_tokens }: Tokens): string {
  if (cached_tokens === 0 || input_tokens === 0) return '–';
  return (cached_tokens / input_tokens).toLocaleString('en-US', { style: 'percent' });
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800
    ? `${(seconds / 3600).toFixed(1)} h`
    : `${(seconds / 86_400).toFixed(1)} days`;
}

export function cellText(value: Value | undefined): string {
  return typeof value === 'number' ? amount(value) : String(value ?? '–');
}

/** Aligned columns under a header; numbers to the right. */
export function columns(header: string[], rows: (Value | undefined)[][]): string {
  const lines = [header, ...rows.map((row) => row.map(cellText))];
  const pads = header.map((_, at) => {
    const width = lines.reduce((widest, line) => Math.max(widest, line[at]?.length ?? 0), 0);
    const numeric = rows.some((row) => typeof row[at] === 'number');
    return (text = ''): string => (numeric ? text.padStart(width) : text.padEnd(width));
  });

  return lines
    .map((line) =>
      pads
        .map((pad, at) => pad(line[at]))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

export function indented(text: string, by = '  '): string {
  return text.replace(/^(?=.)/gm, by);
}

/** The parts that have something to say, with `between` them. */
export function joined(parts: (string | false | null | undefined)[], between = '\n'): string {
  return parts.filter(Boolean).join(between);
}
