import { LRUCache } from 'lru-cache';
import type { Interval } from '../stats/bootstrap.js';

const MISSING = 'not available';

type Amount = number | null | undefined;

// Making a format takes far longer than using it.
const formats = new LRUCache<string, Intl.NumberFormat, Intl.NumberFormatOptions>({
  max: 100,
  memoMethod: (_key, _stale, { context }) =>
    new Intl.NumberFormat('en-US', { signDisplay: 'negative', ...context }),
});

function written(value: Amount, options: Intl.NumberFormatOptions): string {
  if (typeof value !== 'number' || !Number.isFinite(value)) return MISSING;
  return formats
    .memo(JSON.stringify(options), { context: options })
    .format(value)
    .replace('-', '−');
}

function fixed(digits: number): Intl.NumberFormatOptions {
  return { minimumFractionDigits: digits, maximumFractionDigits: digits };
}

/** Without `digits`, three significant ones, but every whole one: `0.0123`, `−4.57`, `1,235`. */
function precision(value: Amount, digits: number | undefined): Intl.NumberFormatOptions {
  if (digits !== undefined) return fixed(digits);
  return Math.abs(value ?? 0) >= 100 ? fixed(0) : { maximumSignificantDigits: 3 };
}

export function decimal(value: Amount, digits?: number): string {
  return written(value, precision(value, digits));
}

/** A change: `+0.42`, `−1,235`. */
export function signed(value: Amount, digits?: number): string {
  return written(value, { ...precision(value, digits), signDisplay: 'exceptZero' });
}

/** A fraction as `43.9%`. Only none is 0.0%, and only all is 100.0%. */
export function percent(fraction: Amount): string {
  const text = written(fraction, { style: 'percent', ...fixed(1) });
  if (text === '0.0%' && Number(fraction) > 0) return '<0.1%';
  return text === '100.0%' && Number(fraction) < 1 ? '>99.9%' : text;
}

/** A difference of two fractions as `+17.7 points`. */
export function points(difference: Amount): string {
  return typeof difference === 'number' ? `${signed(100 * difference, 1)} points` : MISSING;
}

/** `p = 0.032`, `p < 0.001`, or `no p-value`. Rounding never carries it onto 0.05. */
export function pValue(p: Amount): string {
  if (typeof p !== 'number') return 'no p-value';
  if (p < 0.001) return 'p < 0.001';

  const text = decimal(p, p < 0.1 ? 3 : 2);
  if (text !== '0.050' || Math.abs(p - 0.05) < 1e-12) return `p = ${text}`;
  return decimal(p, 4) === '0.0500' ? `p ${p < 0.05 ? '<' : '>'} 0.05` : `p = ${decimal(p, 4)}`;
}

/** `95% CI +9.1 to +26.0 points`, with both ends written by `format`. */
export function interval(
  range: Interval | null | undefined,
  format: (value: number) => string = decimal,
  level = 0.95,
): string {
  if (!range) return 'too few data for an interval';
  if (range.low === range.high) return 'no variation to give an interval';

  const low = format(range.low).replace(/ points$/, '');
  return `${decimal(100 * level)}% CI ${low} to ${format(range.high)}`;
}

type Perhaps = string | false | 0 | null | undefined;

/** Of texts that each follow their condition, those that apply. */
export function present(...texts: Perhaps[]): string[] {
  return texts.flatMap((text) => text || []);
}

/** `a; b`, for the brackets of a finding. */
export function clauses(...texts: Perhaps[]): string {
  return present(...texts).join('; ');
}

/** `SUBJECT: a`, and so on for each warning that applies. */
export function warningsOn(subject: string, ...texts: Perhaps[]): string[] {
  return present(...texts).map((text) => `${subject}: ${text}`);
}

/** `a`, `a and b`, `a, b and c`. */
export function listed(
  names: readonly string[],
  type: Intl.ListFormatType = 'conjunction',
): string {
  return new Intl.ListFormat('en-GB', { type }).format(names);
}

/** Users often call a measure `mean_guess`, which needs no second "mean". */
export function meanOf(label: string): string {
  return /^(mean|avg|average)(?![a-z])/i.test(label) ? label : `Mean ${label}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The first few warnings, and how many more there are. */
export function fewOf(warnings: string[], most = 6): string[] {
  const distinct = [...new Set(warnings)];
  const more = distinct.length - most;
  if (more <= 1) return distinct;
  return [...distinct.slice(0, most), `There are ${more} more warnings like these.`];
}
