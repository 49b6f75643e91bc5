import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import type { Problem } from '../../../../core/input/errors.js';
import type { Draft } from '../../draft-routes.js';
import { saveFile } from '../data/save-file.js';
import { Notice } from '../parts/notice.js';
import { withChosen } from './drafts.js';
import { FileButton } from './file-button.js';
import { savedDraft } from './saved-draft.js';

interface Props {
  draft: Draft;
  problems: Problem[];
  onChange(draft: Draft): void;
}

function DataFiles({ draft, onChange }: Omit<Props, 'problems'>): VNode {
  const { files } = draft;
  const remove = (name: string): void =>
    onChange({ ...draft, files: files.filter((file) => file.name !== name) });

  return (
    <div class="heading">
      <FileButton
        multiple
        label="Add data files"
        onChoose={async (chosen) => onChange({ ...draft, files: await withChosen(files, chosen) })}
      />
      {files.map(({ name }) => (
        <span key={name} class="tag sent">
          {name}
          <button aria-label={`Remove ${name}`} onClick={() => remove(name)}>
            ×
          </button>
        </span>
      ))}
      {files.length === 0 && (
        <span class="muted">For each file that the text names, such as its items.</span>
      )}
    </div>
  );
}

/** The sweep file's text, with each problem marked at its line. */
export function Editor({ draft, problems, onChange }: Props): VNode {
  const input = useRef<HTMLTextAreaElement>(null);
  const lines = draft.text.split('\n');
  const lineOf = ({ file, line }: Problem): number | undefined =>
    file === draft.name ? line : undefined;
  const faulty = new Set(problems.flatMap((problem) => lineOf(problem) ?? []));

  function save(): void {
    const { name, content } = savedDraft(draft);
    saveFile(name, new Blob([content]));
  }

  function goTo(line: number): void {
    const end = lines.slice(0, line).join('\n').length;
    input.current?.setSelectionRange(end, end);
    input.current?.focus({ preventScroll: true });
    document.getElementById(`line-${line}`)?.scrollIntoView({ block: 'center' });
  }

  function described(problem: Problem): VNode {
    const line = lineOf(problem);
    const elsewhere =
      problem.file !== draft.name && [problem.file, problem.line].filter(Boolean).join(', line ');
    const key = problem.path?.filter((part) => typeof part === 'string').join('.');

    return (
      <p>
        {line !== undefined && <button onClick={() => goTo(line)}>Line {line}</button>}{' '}
        {elsewhere && <strong>{elsewhere}: </strong>}
        {key && <strong>{key}: </strong>}
        {problem.message}
      </p>
    );
  }

  return (
    <section class="card file">
      <div class="heading">
        <h2>{draft.name}</h2>
        <span class="spacer" />
        <button onClick={save}>
          {draft.files.length > 0 ? 'Save with its data' : 'Save the file'}
        </button>
      </div>
      <DataFiles draft={draft} onChange={onChange} />
      {problems.length > 0 && (
        <div class="problems">
          <Notice tone="bad">{problems.map(described)}</Notice>
        </div>
      )}
      <div class="editor">
        <pre aria-hidden="true">{lines.map((_, at) => at + 1).join('\n')}</pre>
        {[...faulty].map((line) => (
          <mark id={`line-${line}`} style={{ '--line': line }} />
        ))}
        <textarea
          ref={input}
          aria-label="Sweep file"
          aria-invalid={problems.length > 0}
          wrap="off"
          spellcheck={false}
          autocapitalize="off"
          rows={lines.length + 1}
          value={draft.text}
          onInput={({ currentTarget }) => onChange({ ...draft, text: currentTarget.value })}
        />
      </div>
    </section>
  );
}
