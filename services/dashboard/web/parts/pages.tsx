import type { VNode } from 'preact';
import { amount } from '../../../cli/print/text.js';
import { hrefWith, type Route } from '../data/route.js';

export const PAGE_SIZE = 50;

/** From 1. */
export function pageIn({ page }: Route['query']): number {
  return Math.max(1, Math.trunc(Number(page)) || 1);
}

/** What the API takes for the page that the URL names. */
export function pageWanted(query: Route['query']): { offset: number; limit: number } {
  return { offset: (pageIn(query) - 1) * PAGE_SIZE, limit: PAGE_SIZE };
}

/** The links between the pages of `total` rows. */
export function Pages({
  of,
  page,
  total,
}: {
  of: string;
  page: number;
  total: number;
}): VNode | null {
  const pages = Math.max(1, Math.ceil(total / PAGE_SIZE));
  if (pages === 1 && page === 1) return null;

  const link = (text: string, to: number): VNode => (
    <a key={text} href={hrefWith({ page: to === 1 ? null : to })} onClick={() => scrollTo(0, 0)}>
      {text}
    </a>
  );
  return (
    <nav class="links" aria-label={`Pages of ${of}`}>
      <span class="muted">
        Page {amount(page)} of {amount(pages)}
      </span>
      {page > 2 && link('First page', 1)}
      {page > 1 && link('Previous page', Math.min(page - 1, pages))}
      {page < pages && link('Next page', page + 1)}
      {page < pages - 1 && link('Last page', pages)}
    </nav>
  );
}
