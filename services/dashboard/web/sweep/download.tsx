import type { VNode } from 'preact';
import { useAction } from '../data/action.js';
import { send } from '../data/request.js';
import { saveFile } from '../data/save-file.js';
import { Notice } from '../parts/notice.js';

const FORMATS = { csv: 'CSV', tex: 'LaTeX' };

interface Props {
  sweep: string;
  table: string;
  format: keyof typeof FORMATS;
  label?: string;
}

export function Download({ sweep, table, format, label }: Props): VNode {
  const { busy, error, run } = useAction();

  async function save(): Promise<void> {
    const path = `dashboard/sweeps/${encodeURIComponent(sweep)}/tables/${table}/${format}`;
    saveFile(`${sweep}-${table}.${format}`, await (await send(path, { patient: true })).blob());
  }

  return (
    <>
      <button aria-disabled={busy} onClick={() => run(save)}>
        {label ?? `Save as ${FORMATS[format]}`}
      </button>
      {error && <Notice tone="bad">Could not save it: {error.message}</Notice>}
    </>
  );
}
