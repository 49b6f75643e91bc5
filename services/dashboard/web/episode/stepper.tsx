import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { adjust } from '../data/route.js';

const SCENE_MS = 1200;
const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

/** Whether the arrow keys already mean something where the focus is. */
function usesArrows(target: EventTarget | null): boolean {
  if (!(target instanceof Element)) return false;
  const scroller = target.closest('.scroll');
  const scrolls = scroller === target && target.scrollWidth > target.clientWidth;
  return scrolls || target.closest('input, select') !== null;
}

interface Props {
  titles: string[];
  /** Counts from 0, and the URL from 1. */
  at: number;
  /** Something else is being read, so the scene stays. */
  held: boolean;
  children: ComponentChildren;
}

/** Moves through an episode's scenes. */
export function Stepper({ titles, at, held, children }: Props): VNode {
  const [playing, setPlaying] = useState(false);
  const last = titles.length - 1;
  const go = (to: number): void => adjust({ scene: Math.max(0, Math.min(last, to)) + 1 });

  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const step = STEPS[event.key];
      const isChord = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
      if (step === undefined || isChord || held || usesArrows(event.target)) return;

      event.preventDefault();
      go(at + step);
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [at, last, held]);

  useLayoutEffect(() => {
    if (!playing || held) return;
    const timer = setTimeout(() => (at < last ? go(at + 1) : setPlaying(false)), SCENE_MS);
    return () => clearTimeout(timer);
  }, [playing, held, at, last]);

  function toggle(): void {
    if (!playing && at === last) go(0);
    setPlaying(!playing);
  }

  return (
    <div class="stepper card">
      <button class="primary" onClick={toggle}>
        {playing ? 'Stop' : 'Play'}
      </button>
      <button
        aria-label="Previous"
        title="Previous (←)"
        aria-disabled={at === 0}
        onClick={() => go(at - 1)}
      >
        ←
      </button>
      <button
        aria-label="Next"
        title="Next (→)"
        aria-disabled={at === last}
        onClick={() => go(at + 1)}
      >
        →
      </button>
      <h2 aria-live="polite">{titles[at]}</h2>
      <input
        type="range"
        aria-label="Scene"
        aria-valuetext={titles[at]}
        min={0}
        max={last}
        value={at}
        onInput={({ currentTarget }) => go(currentTarget.valueAsNumber)}
      />
      <span class="muted">
        {at + 1} of {titles.length}
      </span>
      {children}
    </div>
  );
}
