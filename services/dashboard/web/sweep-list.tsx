import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { Status } from '../../../core/views/status.js';
import { useSweeps } from './data/hooks.js';
import { MayControl } from './data/role.js';
import { Gallery } from './new/gallery.js';
import { Loaded } from './parts/loaded.js';
import { SweepTree } from './parts/sweep-tree.js';
import { Title } from './parts/title.js';

export function SweepList(): VNode {
  const feed = useSweeps();
  const mayControl = useContext(MayControl);

  function list(sweeps: Status[]): VNode {
    if (sweeps.length > 0) return <SweepTree sweeps={sweeps} onDone={feed.refresh} />;
    if (!mayControl) return <p class="card empty">There are no sweeps yet.</p>;

    return (
      <>
        <p class="lead">
          There are no sweeps yet. A sweep is one experiment: every condition, played several times.
          Choose one below, and you see its cost and its prompts before anything runs.
        </p>
        <Gallery />
      </>
    );
  }

  return (
    <>
      <div class="heading">
        <Title text="Sweeps" />
        <span class="spacer" />
        {mayControl && Boolean(feed.data?.length) && (
          <a class="button primary" href="#/new">
            New sweep
          </a>
        )}
      </div>
      <Loaded feed={feed}>{list}</Loaded>
    </>
  );
}
