import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { createStore, useStore } from '../store.ts';
import { Button } from './button.tsx';

interface Question {
  readonly title: string;
  readonly body: ComponentChildren;
  /** The label of the button that agrees. */
  readonly action: string;
}

type OpenQuestion = Question & { readonly answer: (fields?: FormData) => void };
const current = createStore<OpenQuestion | undefined>(undefined);

/** Resolves to the named fields of the body if the user agrees, and to nothing if not. */
export function ask(question: Question): Promise<FormData | undefined> {
  return new Promise((answer) => current.set({ ...question, answer }));
}

export function Dialogs(): JSX.Element | null {
  const question = useStore(current);
  return question ? <Dialog {...question} /> : null;
}

function Dialog({ title, body, action, answer }: OpenQuestion): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);

  function close(fields?: FormData): void {
    dialog.current?.close();
    current.set(undefined);
    answer(fields);
  }

  return (
    <dialog ref={dialog} aria-labelledby="dialog-title" onCancel={() => close()}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          close(new FormData(event.currentTarget));
        }}
      >
        <h2 id="dialog-title">{title}</h2>
        {body}
        <div class="row end">
          <Button label="Cancel" onClick={() => close()} />
          <Button kind="primary" label={action} />
        </div>
      </form>
    </dialog>
  );
}
