import { type ReactNode, useId, useLayoutEffect, useRef, useState } from 'react';
import { Field, submitted } from './form.js';
import { ErrorNotice } from './states.js';

interface DialogProps {
  title: string;
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser keeps the focus inside, and gives it back afterwards. */
export function Dialog({ title, onClose, children }: DialogProps) {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  /** The button's words. */
  action: string;
  /** From `useChange`. */
  change: { readonly isPending: boolean; readonly error: Error | null };
  onSubmit(field: (name: string) => string): void;
  isDestructive?: boolean;
  isDisabled?: boolean;
}

export function FormDialog(props: FormDialogProps) {
  const { title, action, change, onSubmit, onClose, isDestructive, isDisabled, children } = props;
  // An error speaks of the fields as they were when it came.
  const [outdated, setOutdated] = useState<Error | null>(null);
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        className="form"
        onChange={() => setOutdated(change.error)}
        onSubmit={submitted((field) => change.isPending || onSubmit(field))}
      >
        {children}
        <ErrorNotice error={change.error === outdated ? null : change.error} />
        <footer className="row">
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
          <button
            type="submit"
            className={`button ${isDestructive ? 'danger' : 'primary'}`}
            disabled={isDisabled}
            aria-busy={change.isPending}
          >
            {action}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

interface ConfirmProps extends Pick<FormDialogProps, 'title' | 'action' | 'change' | 'onClose' | 'children'> {
  onConfirm(): void;
  /** For what cannot be undone: a name that must be typed first. */
  mustType?: string;
}

/** Asks before something destructive. Enter alone never confirms, since the focus starts on the field or on Cancel. */
export function Confirm({ onConfirm, mustType, children, ...dialog }: ConfirmProps) {
  const [typed, setTyped] = useState('');
  return (
    <FormDialog {...dialog} isDestructive isDisabled={typed !== (mustType ?? '')} onSubmit={onConfirm}>
      <div>{children}</div>
      {mustType && (
        <Field
          label={`Type ${mustType} to confirm`}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      )}
    </FormDialog>
  );
}
