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
  const { origin, item, forks = [] } = feed.data ?? {};
  const { beside, filter, contrast } = query;
  // A contrast may have another control than the study's. Only an episode's id has a hyphen.
  const control = beside?.includes('-') ? beside : feed.data?.control;
  const shown = beside && (beside === 'parent' && origin ? 'parent' : 'control');

  const toggle = (other: 'parent' | 'control'): VNode => (
    <a class="button" href={hrefWith({ beside: shown === other ? null : other })}>
      {shown === other ? `Hide its ${other}` : `Open beside its ${other}`}
    </a>
  );

  function replayOf(episode: EpisodeView): VNode {
    const replay = { status, query, own: { sweep: status.name, episode } };
    if (shown === 'parent' && origin)
      return <Beside {...replay} key="parent" name="Its parent" of={origin.parent} />;
    if (!shown || !control) return <Replay {...replay} />;
    return <Beside {...replay} name="Its control" of={{ sweep: status.name, episode: control }} />;
  }

  return (
    <>
      <div class="heading trail">
        <nav class="crumbs" aria-label="Breadcrumb">
          <a href="#/">Sweeps</a>
          {status.parent && <a href={sweepHref(status.parent.sweep)}>{status.parent.sweep}</a>}
          <a href={sweepHref(status.name)}>{status.name}</a>
          <a href={sweepHref(status.name, [contrast ? 'pairs' : 'episodes'], listing(query))}>
            {contrast ? 'Pairs' : 'Episodes'}
            {filter && ` (${words(filter)})`}
          </a>
        </nav>
        <span class="spacer" />
        {children}
      </div>
      <div class="heading">
        <Title text={`Episode ${id}`} within={status.name} />
        <span class="spacer" />
        {origin && toggle('parent')}
        {control && toggle('control')}
        {status.parent?.kind === 'score' && item && (
          <a class="button" href={sweepHref(status.parent.sweep, ['episodes', item])}>
            Open the scored episode
          </a>
        )}
      </div>
      {[...(origin ? [origin] : []), ...forks].map((family) => (
        <Branches key={family.sweep} family={family} current={id} query={query} />
      ))}
      <Loaded feed={feed}>{replayOf}</Loaded>
    </>
  );
}
