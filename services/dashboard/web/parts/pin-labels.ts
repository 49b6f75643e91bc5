import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/** Row labels may cover this share of a scrolled table; further ones scroll with the rest. */
const WIDEST = 0.5;

/** The attributes of a cell in the column `at` of those that label the rows. */
export function pinned(at: number): { class: string; style: { left: string } } {
  return { class: 'pinned', style: { left: `var(--pin-${at}, auto)` } };
}

/** For the element that scrolls a table: keeps its `pinned` columns in view, side by side. */
export function usePinnedLabels(): RefObject<HTMLDivElement | null> {
  const scroller = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const heads = [...element.querySelectorAll('thead .pinned')];

    const observer = new ResizeObserver(() => {
      let left = 0;
      for (const [at, head] of heads.entries()) {
        const right = left + head.getBoundingClientRect().width;
        const fits = right <= (at === 0 ? 0.75 : WIDEST) * element.clientWidth;
        element.style.setProperty(`--pin-${at}`, fits ? `${left}px` : 'auto');
        left = right;
      }
    });
    for (const watched of [element, ...heads]) observer.observe(watched);
    return () => observer.disconnect();
  });
  return scroller;
}
