import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { Status } from '../../../../core/views/status.js';
import { useConfig, useStarter, useSweeps } from '../data/hooks.js';
import { MayControl } from '../data/role.js';
import { Loaded } from '../parts/loaded.js';
import { Title } from '../parts/title.js';
import { DraftView, type DraftProps } from './draft-view.js';
import { drafts, OWN_FILE } from './drafts.js';
import { Gallery } from './gallery.js';

function freeName(wanted: string, sweeps: Status[]): string {
  for (let count = 1; ; count++) {
    const name = count === 1 ? wanted : `${wanted}-${count}`;
    if (!sweeps.some((sweep) => sweep.name === name)) return name;
  }
}

function FromStarter(props: Omit<DraftProps, 'first'>): VNode {
  const { source, sweeps } = props;

  return (
    <Loaded feed={useStarter(source)}>
      {(starter) => (
        <DraftView
          {...props}
          first={drafts.get(source) ?? { ...starter, name: `${freeName(source, sweeps)}.yaml` }}
        />
      )}
    </Loaded>
  );
}

function FromSource({ source }: { source: string }): VNode {
  const own = source === OWN_FILE && drafts.get(source);
  // The sweeps are read as often, and say when the server is away.
  const config = useConfig().data;

  function view(sweeps: Status[]): VNode | undefined {
    if (!config) return undefined;

    const props = { source, sweeps, config };
    return own ? <DraftView {...props} first={own} /> : <FromStarter {...props} />;
  }
  return <Loaded feed={useSweeps()}>{view}</Loaded>;
}

/** `source` is a starter's name, or stands for a file that was opened in this tab. */
export function NewSweep({ source }: { source: string | undefined }): VNode {
  const mayControl = useContext(MayControl);
  const chosen = source === OWN_FILE && !drafts.has(source) ? undefined : source;
  const from = chosen === OWN_FILE ? 'your file' : chosen;

  return (
    <>
      <nav class="crumbs" aria-label="Breadcrumb">
        <a href="#/">Sweeps</a>
        {chosen && <a href="#/new">New sweep</a>}
      </nav>
      <Title text={from ? `Start from ${from}` : 'New sweep'} />
      {!mayControl && (
        <p class="card empty">This token is read-only, so it cannot start a sweep.</p>
      )}
      {mayControl && (chosen ? <FromSource key={chosen} source={chosen} /> : <Gallery />)}
    </>
  );
}
