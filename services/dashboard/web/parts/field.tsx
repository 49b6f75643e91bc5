import { cloneElement, type VNode } from 'preact';
import { useId } from 'preact/hooks';

interface Props {
  label: string;
  hint?: string | undefined;
  /** Takes the hint's place. */
  caution?: string | undefined;
  wide?: boolean;
  /** The input. */
  children: VNode;
}

/** An input under its label, with a line of help below. */
export function Field({ label, hint, caution, wide, children }: Props): VNode {
  const id = useId();
  const help = caution ?? hint;

  return (
    <div class={wide ? 'field wide' : 'field'}>
      <label for={id}>{label}</label>
      {cloneElement(children, { id, 'aria-describedby': help && `${id}-help` })}
      {help && (
        <p id={`${id}-help`} class={caution ? 'cause' : 'muted'}>
          {help}
        </p>
      )}
    </div>
  );
}
