import type { VNode } from 'preact';
import type { Family } from '../../../../core/views/episode.js';
import { sweepHref, type Route } from '../data/route.js';

interface Props extends Pick<Route, 'query'> {
  family: Family;
  /** The episode on the page. */
  current: string;
}

/** One fork of one parent: each branch opens beside it. */
export function Branches({ family, current, query: { scene, beside } }: Props): VNode {
  const { sweep, parent, treatment, branches, arms } = family;
  const isParent = parent.episode === current;
  // `beside` may be the id of this branch's control, and each branch has its own.
  const isBesideControl = !isParent && beside !== undefined && beside !== 'parent';

  return (
    <section class="card branches" aria-label={`Branches of ${sweep}`}>
      <p>
        <strong>{isParent ? 'Forked as ' : 'A branch of '}</strong>
        {isParent ? (
          <a href={sweepHref(sweep)}>{sweep}</a>
        ) : (
          <a href={sweepHref(parent.sweep, ['episodes', parent.episode], { scene })}>
            {parent.episode}
          </a>
        )}
        . {treatment ? `In the treated arm, ${treatment}.` : 'It is played anew from each round.'}{' '}
        <a href={sweepHref(sweep, ['figures'])}>See the effect</a>
      </p>
      <div class="arms">
        {arms.map(({ arm, round, episodes }) => {
          const name = arm ?? `from round ${round}`;
          return (
            <nav class="chips" aria-label={`${sweep}: ${name}`}>
              <span class="muted">{name}</span>
              {episodes.map((episode, at) => (
                <a
                  href={sweepHref(sweep, ['episodes', episode], {
                    beside: isBesideControl && arm === 'treated' ? 'control' : 'parent',
                    scene,
                  })}
                  aria-label={`${name}, branch ${at + 1}`}
                  aria-current={episode === current ? 'page' : undefined}
                >
                  {at + 1}
                </a>
              ))}
              {branches > episodes.length && (
                <a href={sweepHref(sweep, ['episodes'])}>all {branches}</a>
              )}
            </nav>
          );
        })}
      </div>
    </section>
  );
}
