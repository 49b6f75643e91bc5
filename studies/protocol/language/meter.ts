import { setImmediate } from 'node:timers/promises';
import type { Problem } from '../../../core/input/errors.js';
import { counted } from '../../../core/values/text.js';
import { DoubtFault, LimitFault } from './fault.js';

/** A step is one operation, one pass of a loop, one entry of a list or 32 characters. */
export const MOST_STEPS = 5_000_000;
/** About a million tokens, so that a prompt meets the model's context first. */
export const LONGEST_TEXT = 4_000_000;
export const LONGEST_LIST = 100_000;

const CHARACTERS_PER_STEP = 32;
const STEPS_BETWEEN_PAUSES = 100_000;

export type Gauge = 'text' | 'list' | 'stored';

/** Counts the work of one round. */
export interface Meter {
  steps: number;
  /** The steps that it may take, if not MOST_STEPS. */
  most?: number;
  /** The largest of what else has a limit, from which `plan` foresees later rounds. */
  peaks?: Partial<Record<Gauge, number>>;
  /** The characters of its prompts so far. */
  prompted?: number;
  /** The count at the last pause, and the wait for its end. */
  pause?: { steps: number; end: Promise<void> };
  /** Hears of what is allowed, but is probably a mistake. */
  notice?(message: string, path: Problem['path']): void;
  /** A doubt is a fault, as from the second edition on. */
  isStrict?: boolean;
  /** Whether a text is among the sweep's own data. */
  isData?(text: string): boolean;
}

// Evaluation is synchronous, so one meter runs at a time and need not be passed to every operator.
let running: { meter: Meter; path: Problem['path'] } | undefined;

export function metered<T>(meter: Meter, work: () => T, path?: Problem['path']): T {
  const outer = running;
  running = { meter, path };
  try {
    return work();
  } finally {
    running = outer;
  }
}

export function spend(steps: number): void {
  if (!running) return;
  const { most = MOST_STEPS } = running.meter;
  if ((running.meter.steps += steps) <= most) return;

  throw new LimitFault(
    `the round takes more than ${counted(most, 'step')}; use shorter loops and lists, or spread the work over more rounds`,
  );
}

export function gauge(name: Gauge, size: number): void {
  const peaks = running?.meter.peaks;
  if (peaks) peaks[name] = Math.max(peaks[name] ?? 0, size);
}

/** Lets the rest of the process run now and then, so that a heavy round holds up no request or heartbeat. */
export function pauseIfDue(meter: Meter): Promise<void> | undefined {
  if (meter.steps - (meter.pause?.steps ?? 0) > STEPS_BETWEEN_PAUSES) {
    meter.pause = { steps: meter.steps, end: setImmediate() };
  }
  return meter.pause?.end;
}

export function notice(message: string): void {
  running?.meter.notice?.(message, running.path);
}

export function doubt(message: string): void {
  if (running?.meter.isStrict) throw new DoubtFault(message);
  notice(message);
}

export function isData(text: string): boolean {
  return running?.meter.isData?.(text) ?? false;
}

/** A model may say "no" or "12", and that must not fail an episode. In a rehearsal none does. */
export function isNoSpeech(text: string): boolean {
  return running?.meter.notice !== undefined || isData(text);
}

/** Pays for a text of this length before it is built or read. */
export function allowText(length: number): void {
  if (length > LONGEST_TEXT) {
    throw new LimitFault(
      `makes a text of more than ${counted(LONGEST_TEXT, 'character')}; keep only the last part of what grows, as in history[-20:]`,
    );
  }
  gauge('text', length);
  spendOnText(length);
}

export function spendOnText(length: number): void {
  spend(Math.max(0, length) / CHARACTERS_PER_STEP);
}

/** Pays for a list of this length before it is built. */
export function allowList(length: number): void {
  if (length > LONGEST_LIST) {
    throw new LimitFault(
      `makes a list of more than ${counted(LONGEST_LIST, 'entry', 'entries')}; keep only the last part of what grows, as in past[-20:]`,
    );
  }
  gauge('list', length);
  spend(Math.max(0, length));
}
