import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import type { Status } from '../../../../core/views/status.js';
import { adjust, hrefWith, type Route } from '../data/route.js';
import { Dialog } from '../parts/dialog.js';
import { CallDialog } from './call-dialog.js';
import { IsBeside } from './call-link.js';
import { ParameterFork, useMayFork, type Shown } from './fork-forms.js';
import { Pane } from './pane.js';
import { partingOf } from './parting.js';
import { Stepper } from './stepper.js';

export interface ReplayProps extends Pick<Route, 'query'> {
  status: Status;
  own: Shown;
  beside?: Shown & { name: string };
}

/** An episode, or two side by side, at the scene that the URL names. */
export function Replay({ status, own, beside, query }: ReplayProps): VNode {
  const pair = beside ? [own.episode, beside.episode] : [own.episode];
  // Two episodes may differ in their scenes, so they are matched by title and not by place.
  const scenes = pair
    .flatMap((episode) => episode.scenes)
    .toSorted((a, b) => a.round - b.round || Number(a.title === 'End') - Number(b.title === 'End'));
  const titles = [...new Set(scenes.map(({ title }) => title))];
  const at = Math.max(1, Math.min(titles.length, Math.trunc(Number(query.scene)) || 1)) - 1;
  const round = scenes.find(({ title }) => title === titles[at])?.round;
  const parting = partingOf(pair, titles);
  const maySet = useMayFork(status, own.episode) && own.episode.changeable.length > 0;

  // A panel opened from this page is a step in the history, which closing it takes back.
  const isCovered = Boolean(query.call) || query.fork !== undefined;
  const wasShown = useRef(false);
  wasShown.current ||= !isCovered;
  const close = (): void =>
    wasShown.current ? history.back() : adjust({ call: null, of: null, fork: null });

  return (
    <>
      {titles.length > 0 && (
        <Stepper titles={titles} at={at} held={isCovered}>
          {parting && (
            <button class="parting" onClick={() => adjust({ scene: titles.indexOf(parting) + 1 })}>
              They part in {parting}
            </button>
          )}
          {beside && !parting && <span class="tag">The agents act alike</span>}
          {maySet && (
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
          shown={(query.of === 'beside' && beside) || own}
          call={query.call}
          round={round}
          onClose={close}
        />
      )}
      {query.fork !== undefined && maySet && round !== undefined && (
        <Dialog
          title={`Fork in round ${round}`}
          about="Change a parameter, and play the rest with and without it. To force a reply, open that reply."
          onClose={close}
        >
          <ParameterFork shown={own} round={round} />
        </Dialog>
      )}
    </>
  );
}
