import { digest } from '../core/memo.ts';

/** Holds one conversation that was set up ahead of need, since a client's next call is mostly set up like its last. */
export interface Spare<Setup, Made> {
  /** The spare if it was made from an equal setup, else a new one. */
  take(setup: Setup): Promise<Made>;
  /** Makes a spare like the one that was last taken. */
  restock(): void;
}

export function createSpare<Setup, Made>(
  make: (setup: Setup) => Promise<Made>,
  discard: (made: Made) => unknown,
): Spare<Setup, Made> {
  let last: { readonly key: string; readonly setup: Setup } | undefined;
  let spare: { readonly key: string; readonly made: Promise<Made | undefined> } | undefined;
  return {
    async take(setup) {
      last = { key: digest(JSON.stringify(setup)), setup };
      if (spare?.key !== last.key) return make(setup);
      const { made } = spare;
      spare = undefined;
      return (await made) ?? make(setup);
    },
    restock() {
      if (!last || spare?.key === last.key) return;
      spare?.made.then((made) => made && discard(made)).catch(() => {});
      spare = { key: last.key, made: make(last.setup).catch(() => undefined) };
    },
  };
}
