import type { VNode } from 'preact';
import type { Starter } from '../../../setup/starters.js';
import { useStarters } from '../data/hooks.js';
import { visit } from '../data/route.js';
import { Loaded } from '../parts/loaded.js';
import { draftOf, drafts, OWN_FILE } from './drafts.js';
import { FileButton } from './file-button.js';

const SHELVES: Record<Exclude<Starter['folder'], 'episodes'>, { title: string; about: string }> = {
  gallery: {
    title: 'Known experiments',
    about: 'Each is one short file that you can edit. None is a replication.',
  },
  starters: {
    title: 'Studies',
    about:
      'Each has an analysis of its own. Rule-based agents play network-games, so it needs no model.',
  },
};

async function open([file]: File[]): Promise<void> {
  if (!file) return;
  drafts.set(OWN_FILE, await draftOf(file));
  visit(`#/new/${OWN_FILE}`);
}

/** All that a sweep can start from. */
export function Gallery(): VNode {
  return (
    <>
      <Loaded feed={useStarters()}>
        {(starters) =>
          Object.entries(SHELVES).map(([folder, { title, about }]) => (
            <section class="shelf">
              <div class="heading">
                <h2>{title}</h2>
                <p class="muted">{about}</p>
              </div>
              <ul>
                {starters
                  .filter((starter) => starter.folder === folder)
                  .map(({ name, asks }) => (
                    <li>
                      <a class="card" href={`#/new/${name}`}>
                        <strong>{name}</strong> {asks}
                      </a>
                    </li>
                  ))}
              </ul>
            </section>
          ))
        }
      </Loaded>
      <section class="shelf">
        <div class="heading">
          <h2>Your own</h2>
          <p class="muted">
            A sweep file in YAML or JSON. You add its data files on the next page.
          </p>
        </div>
        <div class="heading">
          <FileButton label="Open a sweep file" accept=".yaml,.yml,.json" onChoose={open} />
        </div>
      </section>
    </>
  );
}
