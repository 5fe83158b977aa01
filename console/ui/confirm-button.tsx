import type { ComponentChildren, JSX } from "preact";
import { useId, useRef } from "preact/hooks";

interface ConfirmButtonProps {
  readonly label: string;
  readonly question: string;
  readonly primary?: boolean;
  readonly onConfirm: () => void;
  /** What it will do. */
  readonly children: ComponentChildren;
}

/** For what cannot be undone. The dialog opens with the focus on the way back. */
export function ConfirmButton({ label, question, primary, onConfirm, children }: ConfirmButtonProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  function confirm(): void {
    dialog.current?.close();
    // The button goes once its work is done, and would take the focus with it.
    dialog.current?.closest("main")?.focus();
    onConfirm();
  }
  return (
    <>
      <button type="button" class={primary ? "primary" : undefined} onClick={() => dialog.current?.showModal()}>
        {label}
      </button>
      <dialog ref={dialog} aria-labelledby={id}>
        <h2 id={id}>{question}</h2>
        {children}
        <div class="actions">
          <button type="button" onClick={() => dialog.current?.close()}>
            Go back
          </button>
          <button type="button" class="primary" onClick={confirm}>
            {label}
          </button>
        </div>
      </dialog>
    </>
  );
}
