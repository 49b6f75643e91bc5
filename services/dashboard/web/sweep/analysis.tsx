import type { ComponentChildren, VNode } from 'preact';
import { counted } from '../../../../core/values/text.js';
import { amount } from '../../../cli/print/text.js';
import type { Results } from '../../results.js';
import { analysable, useResults, type Sweep } from '../data/hooks.js';
import { Loaded } from '../parts/loaded.js';
import { Warnings } from '../parts/notice.js';

type Props = Sweep & { children(results: Results): ComponentChildren };

function Latest({ children, ...sweep }: Props): VNode {
  const { status, cells } = sweep;
  const feed = useResults(sweep);
  const finished = analysable(cells);

  return (
    <Loaded feed={feed} waiting={`Analysing ${counted(finished, 'episode')}…`}>
      {(results) => {
        const { analysed, total } = results.episodes;
        return (
          <>
            <div class="heading">
              <p class="muted">
                From {amount(analysed)} of {counted(total, 'episode')}.
                {finished > analysed && ` The next update adds ${amount(finished - analysed)}.`}
              </p>
              <span class="spacer" />
              <button aria-disabled={feed.loading} onClick={() => feed.loading || feed.refresh()}>
                {feed.loading ? 'Updating…' : 'Update now'}
              </button>
            </div>
            <Warnings warnings={results.warnings.filter((one) => !status.warnings.includes(one))} />
            {children(results)}
          </>
        );
      }}
    </Loaded>
  );
}

/** The sweep's latest results, under what a reader has to know about them. */
export function Analysis(props: Props): VNode {
  if (analysable(props.cells) > 0) return <Latest {...props} />;
  return <p class="card empty">Results appear here when the first episode has finished.</p>;
}
