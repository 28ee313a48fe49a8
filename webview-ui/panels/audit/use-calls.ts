import { useRef, useState } from 'preact/hooks';
import type { CallPage } from '../../../src/core/storage.ts';
import { get, withQuery } from '../../data/api.ts';
import { useLive } from '../../data/live.ts';

const PAGE_SIZE = 100;

export interface Calls {
  /** Every page loaded so far, as one. */
  readonly page?: CallPage;
  readonly error?: string;
  /** Changes when the list starts afresh, and not when calls join it. */
  readonly query?: string;
  /** The page on show is still that of the filter before. */
  readonly searching: boolean;
  loadMore(): Promise<void>;
  remove(id: string): void;
}

/**
 * Joins the newest page to the older ones. Where more than a page has arrived between them, the older ones go, unless
 * the user is reading them; then the list holds still.
 */
function refreshed(loaded: CallPage, newest: CallPage, reading: boolean): CallPage {
  if (!newest.next) return newest;
  const seam = loaded.calls.findIndex(({ id }) => id === newest.calls.at(-1)?.id);
  if (!reading) return newest;
  if (seam === -1) return { ...loaded, total: newest.total };
  return { ...newest, calls: [...newest.calls, ...loaded.calls.slice(seam + 1)], next: loaded.next };
}

export function useCalls(filter: Readonly<Record<string, string | number>>, isReading: () => boolean): Calls {
  const pathFrom = (cursor?: string): string =>
    withQuery('/api/dashboard/calls', { ...filter, limit: PAGE_SIZE, cursor });
  const query = pathFrom();
  const [state, setState] = useState<Pick<Calls, 'page' | 'query'>>({});
  const loading = useRef<string | undefined>(undefined);

  const error = useLive(query, ['calls', 'history'], async (signal) => {
    const newest = await get<CallPage>(query, signal);
    setState((old) => ({
      query,
      page: old.page && old.query === query ? refreshed(old.page, newest, isReading()) : newest,
    }));
  });

  async function loadMore(): Promise<void> {
    const cursor = state.page?.next;
    if (!cursor || state.query !== query || loading.current === cursor) return;
    loading.current = cursor;
    const older = await get<CallPage>(pathFrom(cursor)).finally(() => {
      loading.current = undefined;
    });
    setState((old) => {
      if (old.query !== query || old.page?.next !== cursor) return old;
      const calls = [...old.page.calls, ...older.calls];
      const total = Math.max(old.page.total, calls.length);
      return { query, page: { calls, total, next: older.next, partial: old.page.partial && !!older.next } };
    });
  }

  function remove(id: string): void {
    setState(({ query, page }) => ({
      query,
      page: page && { ...page, calls: page.calls.filter((call) => call.id !== id) },
    }));
  }

  return { ...state, error, searching: !!state.page && state.query !== query && !error, loadMore, remove };
}
