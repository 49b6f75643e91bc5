import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Status } from '../../../../core/views/status.js';
import { adjust, hrefWith, type Route } from '../data/route.js';
import { Dialog } from '../parts/dialog.js';
import { Sought } from '../parts/marked.js';
import { CallDialog } from './call-dialog.js';
import { IsBeside } from './call-link.js';
import { useMayFork, type Shown } from './fork-forms.js';
import { ForkHere } from './fork-here.js';
import { Pane } from './pane.js';
import { partingOf } from './parting.js';
import { placeIn, titlesOf } from './scene-order.js';
import { Stepper } from './stepper.js';

export interface ReplayProps extends Pick<Route, 'query'> {
  status: Status;
  own: Shown;
  beside?: Shown & { name: string };
}

/** An episode, or two side by side, at the scene that the URL names. */
export function Replay({ status, own, beside, query }: ReplayProps): VNode {
  const pair = beside ? [own.episode, beside.episode] : [own.episode];
  const titles = titlesOf(pair);
  const at = placeIn(titles, own.episode.scenes, query);
  const roundIn = ({ episode }: Shown): number | undefined =>
    episode.scenes.find(({ title }) => title === titles[at])?.round;
  const round = roundIn(own);
  const asker = (query.of === 'beside' && beside) || own;
  const parting = partingOf(pair, titles);
  const isOver = pair.every((episode) => episode.status === 'completed');
  const mayFork = useMayFork(status, own.episode);

  // An episode that a search found opens at the text.
  useEffect(() => {
    if (query.scene === undefined)
      document.querySelector('.blocks mark')?.scrollIntoView({ block: 'center' });
  }, []);

  // A panel opened from this page is a step in the history, which closing it takes back.
  const isCovered = Boolean(query.call) || query.fork !== undefined;
  const wasShown = useRef(false);
  wasShown.current ||= !isCovered;
  const close = (): void =>
    wasShown.current ? history.back() : adjust({ call: null, of: null, fork: null });

  return (
    <Sought.Provider value={query.search ?? ''}>
      {titles.length > 0 && (
        <Stepper titles={titles} at={at} held={isCovered}>
          {parting && (
            <button class="parting" onClick={() => adjust({ scene: titles.indexOf(parting) + 1 })}>
              They part in {parting}
            </button>
          )}
          {beside && !parting && (
            <span class="tag">The agents act alike{!isOver && ' so far'}</span>
          )}
          {mayFork && round !== undefined && (
            <a class="button" href={hrefWith({ fork: 'here' })}>
              Fork here
            </a>
          )}
        </Stepper>
      )}
      <div class={beside ? 'panes paired' : 'panes'}>
        {pair.map((episode, side) => (
          <IsBeside.Provider key={episode.episode} value={side === 1}>
            <Pane
              name={(side === 1 && beside?.name) || 'This episode'}
              {...{ episode, pair, titles, at, parting }}
            />
          </IsBeside.Provider>
        ))}
      </div>

      {query.call && (
        <CallDialog
          key={query.call}
          status={status}
          shown={asker}
          call={query.call}
          round={roundIn(asker)}
          onClose={close}
        />
      )}
      {query.fork !== undefined && mayFork && round !== undefined && (
        <Dialog
          title={`Fork in round ${round}`}
          about="Change one thing, and play the rest with and without it. To force a reply, open that reply."
          onClose={close}
        >
          <ForkHere status={status} shown={own} round={round} />
        </Dialog>
      )}
    </Sought.Provider>
  );
}
