import { useEffect, useRef, useState } from 'preact/hooks';
import { describeError } from './response.ts';

/** Work that ends when the user stops it, starts another or leaves the panel, so that no quota is spent unseen. */
export interface Task {
  readonly running: boolean;
  readonly error?: string;
  start(work: (signal: AbortSignal) => Promise<void>): void;
  stop(): void;
}

export function useTask(): Task {
  const [state, setState] = useState<Pick<Task, 'running' | 'error'>>({ running: false });
  const current = useRef<AbortController | undefined>(undefined);
  useEffect(() => () => current.current?.abort(), []);

  return {
    ...state,
    async start(work) {
      current.current?.abort();
      current.current = new AbortController();
      const { signal } = current.current;
      setState({ running: true });
      const error = await work(signal).then(() => undefined, describeError);
      if (!signal.aborted) setState({ running: false, error });
    },
    stop() {
      current.current?.abort();
      setState({ running: false });
    },
  };
}
