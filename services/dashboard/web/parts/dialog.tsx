import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

interface Props {
  title: string;
  /** Follows the title, in grey. */
  about: string;
  onClose(): void;
  children: ComponentChildren;
}

/** A panel over the side of the page. */
export function Dialog({ title, about, onClose, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  // A stray click outside must not cost what was typed.
  const [isEdited, setEdited] = useState(false);

  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing, unlike removing, gives the focus back to the link that opened it.
    return () => element?.close();
  }, []);

  return (
    <dialog
      ref={dialog}
      aria-label={title}
      closedby={isEdited ? 'closerequest' : 'any'}
      onInput={() => setEdited(true)}
      onClose={({ currentTarget }) => currentTarget.isConnected && onClose()}
    >
      <header>
        <div>
          <h2>{title}</h2>
          <p class="muted">{about}</p>
        </div>
        <button onClick={() => dialog.current?.close()}>Close</button>
      </header>
      {children}
    </dialog>
  );
}
