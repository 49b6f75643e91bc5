import type { ComponentChildren, VNode } from 'preact';
import type { EpisodeView, Family } from '../../../../core/views/episode.js';
import { useEpisode, type Sweep } from '../data/hooks.js';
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

function Beside({
  name,
  of,
  ...replay
}: ReplayProps & { name: string; of: Family['parent'] }): VNode {
  return (
    <Loaded feed={useEpisode(replay.status, of.sweep, of.episode)}>
      {(episode) => <Replay {...replay} beside={{ name, sweep: of.sweep, episode }} />}
    </Loaded>
  );
}

export function EpisodePage({ status, offspring, id, query, children }: Props): VNode {
  const feed = useEpisode(status, status.name, id, offspring);
  const { control, origin, forks = [] } = feed.data ?? {};
  const { beside, filter } = query;

  const toggle = (other: string): VNode => (
    <a class="button" href={hrefWith({ beside: beside === other ? null : other })}>
      {beside === other ? `Hide its ${other}` : `Open beside its ${other}`}
    </a>
  );

  function replayOf(episode: EpisodeView): VNode {
    const replay = { status, query, own: { sweep: status.name, episode } };
    if (beside === 'parent' && origin)
      return <Beside {...replay} key="parent" name="Its parent" of={origin.parent} />;
    if (beside === undefined || !control) return <Replay {...replay} />;
    return <Beside {...replay} name="Its baseline" of={{ sweep: status.name, episode: control }} />;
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
