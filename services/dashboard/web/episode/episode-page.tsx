import type { ComponentChildren, VNode } from 'preact';
import type { EpisodeView, Family } from '../../../../core/views/episode.js';
import { useEpisode, useParent, type Sweep } from '../data/hooks.js';
import { hrefWith, listing, sweepHref, type Route } from '../data/route.js';
import { Loaded } from '../parts/loaded.js';
import { Title } from '../parts/title.js';
import { words } from '../parts/wording.js';
import { Branches } from './branches.js';
import { Replay, type ReplayProps } from './replay.js';

interface Props extends Pick<Route, 'query'>, Omit<Sweep, 'cells'> {
  id: string;
  children: ComponentChildren;
}

function BesideBaseline({ id, ...replay }: ReplayProps & { id: string }): VNode {
  const { status } = replay;
  return (
    <Loaded feed={useEpisode(status, id)}>
      {(episode) => (
        <Replay {...replay} beside={{ name: 'Its baseline', sweep: status.name, episode }} />
      )}
    </Loaded>
  );
}

function BesideParent({ parent, ...replay }: ReplayProps & Pick<Family, 'parent'>): VNode {
  return (
    <Loaded feed={useParent(replay.status, parent)}>
      {(episode) => (
        <Replay {...replay} beside={{ name: 'Its parent', sweep: parent.sweep, episode }} />
      )}
    </Loaded>
  );
}

export function EpisodePage({ status, offspring, id, query, children }: Props): VNode {
  const feed = useEpisode(status, id, offspring);
  const { control, origin, forks = [] } = feed.data ?? {};
  const { beside, filter } = query;

  const toggle = (other: string): VNode => (
    <a class="button" href={hrefWith({ beside: beside === other ? null : other })}>
      {beside === other ? `Hide its ${other}` : `Open beside its ${other}`}
    </a>
  );

  function replayOf(episode: EpisodeView): VNode {
    const replay = { status, query, own: { sweep: status.name, episode } };
    if (beside === 'parent' && origin) return <BesideParent {...replay} parent={origin.parent} />;
    if (beside !== undefined && control) return <BesideBaseline {...replay} id={control} />;
    return <Replay {...replay} />;
  }

  return (
    <>
      <div class="heading trail">
        <nav class="crumbs" aria-label="Breadcrumb">
          <a href="#/">Sweeps</a>
          {status.parent && <a href={sweepHref(status.parent.sweep)}>{status.parent.sweep}</a>}
          <a href={sweepHref(status.name)}>{status.name}</a>
          <a href={sweepHref(status.name, ['episodes'], listing(query))}>
            Episodes{filter && ` (${words(filter)})`}
          </a>
        </nav>
        <span class="spacer" />
        {children}
      </div>
      <div class="heading">
        <Title text={`Episode ${id}`} within={status.name} />
        <span class="spacer" />
        {origin && toggle('parent')}
        {control && toggle('baseline')}
      </div>
      {[...(origin ? [origin] : []), ...forks].map((family) => (
        <Branches key={family.sweep} family={family} current={id} query={query} />
      ))}
      <Loaded feed={feed}>{replayOf}</Loaded>
    </>
  );
}
