import type { VNode } from 'preact';
import { counted } from '../../../../core/values/text.js';
import type { EpisodeView } from '../../../../core/views/episode.js';
import { Table } from '../parts/table.js';
import { CallLink } from './call-link.js';
import { callNamer, type Call } from './call-names.js';

/** Every call of a round: also the judge's, the embeddings and the replies that could not be read. */
export function CallList({
  calls,
  episode,
}: {
  calls: Call[];
  episode: EpisodeView;
}): VNode | null {
  if (calls.length === 0) return null;
  const unreadable = calls.filter(({ valid }) => !valid).length;
  const nameOf = callNamer(episode);

  return (
    <details>
      <summary>
        {counted(calls.length, 'call')} in this round{' '}
        {unreadable > 0 && <span class="tag bad">{unreadable} unreadable</span>}
      </summary>
      <Table<Call>
        label="Calls"
        rows={calls}
        columns={[
          { name: 'for', cell: nameOf },
          { name: 'model', cell: (call) => call.model },
          {
            name: 'reply',
            cell: ({ valid, forced }) =>
              valid && !forced ? (
                'read'
              ) : (
                <span class="tag bad">{forced ? 'forced' : 'unreadable'}</span>
              ),
          },
          { name: 'call', cell: (call) => <CallLink call={call.call} of={nameOf(call)} /> },
        ]}
      />
    </details>
  );
}
