import type { VNode } from 'preact';
import type { Block } from '../../../../core/episode/scene.js';
import { Marked } from '../parts/marked.js';
import { Values } from '../parts/values.js';
import { CallLink } from './call-link.js';
import { Network } from './network.js';

const SHORT = 24;

/** Whether a tag, such as "gift: 11", already has all that was said. */
function isInTag({ text, tags }: Extract<Block, { kind: 'speech' }>): boolean {
  return (
    text.length <= SHORT &&
    tags.some((tag) => tag.text === text || tag.text.replace(/^\S+: /, '') === text)
  );
}

export function BlockView({ block }: { block: Block }): VNode {
  switch (block.kind) {
    case 'network':
      return <Network nodes={block.nodes} />;
    case 'figures':
      return <Values values={block.values} />;
    case 'note':
      return (
        <div class="note">
          {block.label && <h3>{block.label}</h3>}
          <p class="text">
            <Marked text={block.text} />
          </p>
        </div>
      );
    case 'tool':
      return (
        <article class="speech tool">
          <div class="heading">
            <h3>
              {block.speaker} calls <code>{block.tool}</code>
            </h3>
            {block.failed && <span class="tag bad">error</span>}
            <span class="spacer" />
            <CallLink call={block.call} of={block.speaker} />
          </div>
          <pre>
            <Marked text={block.arguments} />
          </pre>
          <p class="text note" dir="auto">
            <Marked text={block.result} />
          </p>
        </article>
      );
    case 'speech':
      return (
        <article class="speech">
          <div class="heading">
            <h3>{block.speaker}</h3>
            {block.tags.map(({ text, tone }) => (
              <span class={`tag ${tone}`}>
                <Marked text={text} />
              </span>
            ))}
            <span class="spacer" />
            <CallLink call={block.call} of={block.speaker} />
          </div>
          {block.asked && (
            <details class="asked">
              <summary dir="auto">
                Asked: <span>{block.asked.slice(0, 200)}</span>
              </summary>
              <p class="text" dir="auto">
                {block.asked}
              </p>
            </details>
          )}
          {!isInTag(block) && (
            <p class="text" dir="auto">
              <Marked text={block.text} />
            </p>
          )}
        </article>
      );
  }
}
