import type { VNode } from 'preact';
import type { Row } from '../../../../core/values/table.js';
import { valueText, words } from './wording.js';

/** Named values on a line, or as large figures. */
export function Values({ values, large }: { values: Row; large?: boolean }): VNode {
  return (
    <dl class={large ? 'values large' : 'values'}>
      {Object.entries(values).map(([name, value]) => (
        <div key={name}>
          <dt>{words(name)}</dt>
          <dd>{valueText(value)}</dd>
        </div>
      ))}
    </dl>
  );
}
