import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useTask } from '../data/task.ts';
import { createStore, useStore } from '../store.ts';
import { Button } from './button.tsx';
import { Notice } from './layout.tsx';

interface Question {
  readonly title: string;
  readonly body: ComponentChildren;
  /** The label of the button that agrees. */
  readonly action: string;
  /** Gets the named fields of the body. If it fails, the dialog says why and keeps what was typed. */
  onAgree(fields: FormData): Promise<unknown>;
}

const current = createStore<Question | undefined>(undefined);

export const ask: (question: Question) => void = current.set;

export function Dialogs(): JSX.Element | null {
  const question = useStore(current);
  return question ? <Dialog {...question} /> : null;
}

function Dialog({ title, body, action, onAgree }: Question): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const task = useTask();
  useLayoutEffect(() => dialog.current?.showModal(), []);

  function close(): void {
    // Closing it, as against only removing it, returns the focus to where it was.
    dialog.current?.close();
    current.set(undefined);
  }

  return (
    <dialog ref={dialog} aria-labelledby="dialog-title" onCancel={close}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          const fields = new FormData(event.currentTarget);
          task.start(async (signal) => {
            await onAgree(fields);
            if (!signal.aborted) close();
          });
        }}
      >
        <h2 id="dialog-title">{title}</h2>
        {body}
        <Notice tone="bad">{task.error}</Notice>
        <div class="row end">
          <Button label="Cancel" onClick={close} />
          <Button kind="primary" icon={task.running ? 'loading' : undefined} label={action} disabled={task.running} />
        </div>
      </form>
    </dialog>
  );
}
