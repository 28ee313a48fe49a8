import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { createStore, useStore } from '../store.ts';
import { Icon } from './icon.tsx';

const SHOWN_MS = 5000;
const current = createStore<{ readonly text: string; readonly failed: boolean } | undefined>(undefined);

export function toast(text: string, { failed = false } = {}): void {
  current.set({ text, failed });
}

/** Good news goes by itself; a failure stays until it is dismissed. */
export function Toast(): JSX.Element {
  const message = useStore(current);
  const dismiss = (): void => current.set(undefined);
  useEffect(() => {
    if (!message || message.failed) return;
    const timer = setTimeout(dismiss, SHOWN_MS);
    return () => clearTimeout(timer);
  }, [message]);

  return (
    <div role="status">
      {message && (
        <div class="toast">
          <Icon name={message.failed ? 'error' : 'check'} tone={message.failed ? 'bad' : 'good'} />
          <span class="grow">{message.text}</span>
          <button type="button" class="button icon" aria-label="Dismiss" onClick={dismiss}>
            <Icon name="close" />
          </button>
        </div>
      )}
    </div>
  );
}
