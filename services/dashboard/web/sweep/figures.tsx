import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { DrawnFigure, Results } from '../../results.js';
import { hrefWith, sweepHref } from '../data/route.js';
import { Warnings } from '../parts/notice.js';
import { Analysis } from './analysis.js';
import type { TabProps } from './tab-props.js';

/** A figure shrinks this far to share its row with another. */
const SMALLEST_SCALE = 0.75;

function Figure({ figure, alone }: { figure: DrawnFigure; alone: boolean }): VNode {
  const { name, title, caption, warnings, svg } = figure;
  // As an image, an SVG can neither run a script nor load anything.
  const source = useMemo(
    () => svg && `data:image/svg+xml,${encodeURIComponent(svg.toWellFormed())}`,
    [svg],
  );
  const width = Number(/ width="(\d+)/.exec(svg ?? '')?.[1] ?? 0);

  return (
    <figure
      class={alone ? 'card alone' : 'card'}
      style={alone ? {} : { flexBasis: `${SMALLEST_SCALE * width}px` }}
    >
      <div class="heading">
        <h2>{alone ? title : <a href={hrefWith({ figure: name })}>{title}</a>}</h2>
        <span class="spacer" />
        {alone && <a href={hrefWith({ figure: null })}>All figures</a>}
        {source && (
          <a href={source} download={`${name}.svg`} aria-label={`Save as SVG: ${title}`}>
            Save as SVG
          </a>
        )}
      </div>
      {source && (
        <div class="scroll paper" tabIndex={alone ? 0 : undefined}>
          <img src={source} alt={title} />
        </div>
      )}
      <figcaption class="muted">{caption}</figcaption>
      <Warnings warnings={warnings} />
    </figure>
  );
}

function Findings(results: Results & { sweep: string }): VNode {
  const { findings, sensitivity, tables, sweep } = results;
  const sizes = tables.find(({ name }) => name === 'detectable');
  const paired = tables.filter(({ contrasts }) => contrasts?.some(Boolean));
  const doubted = tables.filter(({ warnings }) => warnings.length > 0);

  return (
    <section class="card">
      <h2>Findings</h2>
      {findings.length === 0 && <p class="muted">The data support no finding.</p>}
      <ul class="findings">
        {findings.map((finding) => (
          <li>{finding}</li>
        ))}
      </ul>
      {sensitivity.length > 0 && (
        <p class="sensitivity">
          <strong>What it could have found.</strong> {sensitivity.join(' ')}{' '}
          {sizes && <a href={sweepHref(sweep, ['tables'], { table: sizes.name })}>{sizes.title}</a>}
        </p>
      )}
      {paired.length > 0 && (
        <p class="muted links">
          The episodes behind a difference are in
          {paired.map(({ name, title }) => (
            <a href={sweepHref(sweep, ['tables'], { table: name })}>{title}</a>
          ))}
        </p>
      )}
      {doubted.length > 0 && (
        <p class="cause links">
          Read these with the warnings beside
          {doubted.map(({ name, title }) => (
            <a href={sweepHref(sweep, ['tables'], { table: name })}>{title}</a>
          ))}
        </p>
      )}
    </section>
  );
}

export function Figures({ query, ...sweep }: TabProps): VNode {
  return (
    <Analysis {...sweep}>
      {(results) => {
        const chosen = results.figures.find(({ name }) => name === query.figure);
        if (chosen) return <Figure figure={chosen} alone />;

        return (
          <>
            <Findings {...results} sweep={sweep.status.name} />
            <div class="figures">
              {results.figures.map((figure) => (
                <Figure key={figure.name} figure={figure} alone={false} />
              ))}
            </div>
          </>
        );
      }}
    </Analysis>
  );
}
