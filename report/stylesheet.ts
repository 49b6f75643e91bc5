import { html } from './html.js';

export const stylesheet = html`<style>
  :root {
    --ink: #1f2430;
    --muted: #555e6d;
    --rule: #dde1e7;
    --wash: #f5f6f8;
    --accent: #00639c;
  }
  * {
    box-sizing: border-box;
  }
  body {
    display: grid;
    grid-template-columns: minmax(0, 62rem) 14rem;
    justify-content: center;
    gap: 3rem;
    margin: 0;
    padding: 3rem 1.5rem 5rem;
    background: #fff;
    color: var(--ink);
    font:
      1rem/1.55 -apple-system,
      'Segoe UI',
      Helvetica,
      Arial,
      sans-serif;
    overflow-wrap: break-word;
  }
  a {
    color: var(--accent);
  }
  p,
  .findings,
  aside {
    max-width: 52rem;
  }
  h1 {
    margin: 0;
    font-size: 2.1rem;
    line-height: 1.2;
  }
  h2 {
    margin: 2.75rem 0 1rem;
    padding-bottom: 0.35rem;
    border-bottom: 1px solid var(--rule);
    font-size: 1.35rem;
  }
  h3 {
    margin: 1.75rem 0 0.5rem;
    font-size: 1.05rem;
  }
  code,
  pre {
    font:
      0.82rem/1.5 ui-monospace,
      Menlo,
      Consolas,
      monospace;
  }

  nav {
    position: sticky;
    top: 1.5rem;
    align-self: start;
    max-height: 94vh;
    overflow-y: auto;
    font-size: 0.82rem;
    line-height: 1.3;
  }
  nav a {
    color: var(--muted);
    text-decoration: none;
  }
  nav a:hover {
    text-decoration: underline;
  }
  nav > a {
    display: block;
    margin-top: 0.8rem;
    color: var(--ink);
    font-weight: 600;
  }
  nav ol {
    margin: 0;
    padding-left: 1.7rem;
    color: var(--muted);
  }
  nav li {
    margin-top: 0.4rem;
  }

  .study {
    margin: 0 0 0.25rem;
    color: var(--accent);
    font-weight: 600;
  }
  .note,
  .empty {
    margin: 0.5rem 0;
    color: var(--muted);
    font-size: 0.875rem;
  }
  #findings h2 {
    margin-top: 1.25rem;
  }
  #findings figure {
    margin: 1.25rem 0 1.5rem;
  }
  .answer {
    font-size: 1.15rem;
  }
  .alert {
    color: #9a4a00;
    font-weight: 600;
  }
  .findings {
    padding-left: 1.2rem;
  }
  .findings li {
    margin: 0.55rem 0;
  }
  .baseline,
  .warnings {
    margin: 0.9rem 0;
    padding: 0.55rem 0.9rem;
    border-left: 3px solid;
    font-size: 0.9rem;
  }
  .baseline {
    border-color: var(--accent);
    background: #ebf4fa;
  }
  .warnings {
    max-height: 20rem;
    overflow-y: auto;
    border-color: #c77700;
    background: #fff7e8;
  }
  .warnings p {
    margin: 0.2rem 0;
  }

  figure {
    margin: 1.75rem 0 3rem;
    scroll-margin-top: 1rem;
  }
  figcaption h3 {
    margin: 0;
  }
  figcaption h3 span {
    margin-right: 0.35rem;
    color: var(--accent);
  }
  figcaption p {
    margin: 0.3rem 0 0.9rem;
    color: var(--muted);
    font-size: 0.9rem;
  }
  .files {
    float: right;
    margin-left: 1rem;
    color: var(--muted);
    font-size: 0.82rem;
  }
  .files a {
    margin-left: 0.4rem;
  }
  .drawing {
    overflow-x: auto;
  }
  .drawing > svg {
    display: block;
    max-width: max(100%, 44rem);
    height: auto;
  }

  .scroll {
    width: fit-content;
    max-width: 100%;
    max-height: 36rem;
    overflow: auto;
    border: 1px solid var(--rule);
    border-radius: 4px;
  }
  /* Shown at all times, so that it is plain when a table goes on. */
  main ::-webkit-scrollbar {
    width: 10px;
    height: 10px;
  }
  main ::-webkit-scrollbar-thumb {
    border-radius: 5px;
    background: #b8bec8;
  }
  table {
    border-spacing: 0;
    font-size: 0.84rem;
    line-height: 1.35;
    font-variant-numeric: tabular-nums;
  }
  th,
  td {
    padding: 0.33rem 0.65rem;
    background: #fff;
    text-align: left;
  }
  th {
    position: sticky;
    top: 0;
    z-index: 1;
    width: 0;
    border-bottom: 1px solid var(--muted);
    font-weight: 600;
    vertical-align: bottom;
  }
  td {
    vertical-align: top;
    white-space: nowrap;
  }
  tr:nth-child(even) td {
    background: var(--wash);
  }
  th:first-child,
  td:first-child {
    position: sticky;
    left: 0;
  }
  th:first-child {
    z-index: 2;
  }
  .number {
    text-align: right;
  }
  .missing {
    color: var(--muted);
    font-style: italic;
  }
  .long {
    min-width: 22rem;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }

  dl {
    display: grid;
    grid-template-columns: minmax(0, 11rem) minmax(0, 1fr);
    gap: 0.3rem 1rem;
    margin: 0;
    font-size: 0.92rem;
  }
  dt {
    color: var(--muted);
  }
  dd {
    margin: 0;
  }
  dd code {
    display: inline-block;
    max-width: 100%;
    padding: 0 0.35rem;
    border-radius: 3px;
    background: var(--wash);
  }
  summary {
    padding: 0.15rem 0;
    font-size: 0.92rem;
    cursor: pointer;
  }
  pre {
    margin: 0.3rem 0 0.8rem;
    padding: 0.8rem 1rem;
    background: var(--wash);
    white-space: pre-wrap;
  }

  @media (max-width: 78rem), print {
    body {
      display: block;
    }
    nav {
      display: none;
    }
  }
  @media print {
    body {
      padding: 0;
    }
    .files {
      display: none;
    }
    figure:has(.drawing) {
      break-inside: avoid;
    }
    h2,
    h3,
    figcaption {
      break-after: avoid;
    }
    .drawing > svg {
      max-width: 100%;
    }
    .scroll,
    .warnings {
      max-height: none;
      overflow: visible;
    }
    .scroll {
      border: 0;
    }
    table {
      font-size: 0.6rem;
    }
    th,
    td {
      padding: 0.15rem 0.25rem;
    }
    .long {
      min-width: 8rem;
    }
    details::details-content {
      content-visibility: visible;
    }
  }
</style>`;
