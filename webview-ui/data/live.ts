import { useEffect, useState } from 'preact/hooks';
import type { GatewayEvent, Subject } from '../../src/server/api.ts';
import { host } from '../host/current.ts';
import { createStore } from '../store.ts';
import { get, open } from './api.ts';
import { describeError, isUnauthenticated, linesOf } from './response.ts';

const RECONNECT_MS = 1000;
/** The least time between two loads of one thing, however busy the gateway is. A slow one rests as long as it took. */
const REST_MS = 300;

/** `calls` is any call's ending. */
export type Topic = Subject | 'calls';

export const activity = createStore<{ readonly link: 'connecting' | 'live' | 'lost'; readonly active: number }>({
  link: 'connecting',
  active: 0,
});
const changed = createStore<Topic | 'everything'>('everything');

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Describes a failure to load. After a reload, the login page says what is wrong with a token that was refused. */
function noticeExpiry(error: unknown): string {
  if (isUnauthenticated(error) && !host.tellEditor) location.reload();
  return describeError(error);
}

export function reloadAll(): void {
  changed.set('everything');
}

/** Follows the gateway's events until the signal aborts. */
export async function followEvents(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await readEvents(signal).catch(noticeExpiry);
    if (signal.aborted) return;
    activity.set({ link: 'lost', active: 0 });
    await pause(RECONNECT_MS);
  }
}

async function readEvents(signal: AbortSignal): Promise<void> {
  const response = await open('GET', '/api/dashboard/events', undefined, signal);
  reloadAll();
  let lastCall: string | undefined;
  for await (const line of linesOf(response)) {
    if (!line.startsWith('data:')) continue;
    const event: GatewayEvent = JSON.parse(line.slice('data:'.length));
    if (event.type === 'changed') {
      changed.set(event.subject);
      continue;
    }
    activity.set({ link: 'live', active: event.active });
    if (event.last?.id !== lastCall) changed.set('calls');
    lastCall = event.last?.id;
  }
}

/** Makes a change, after which whatever is on show loads again. */
export async function change(method: string, path: string, body?: unknown): Promise<void> {
  await (await open(method, path, body)).text();
  reloadAll();
}

/** Runs `load` now, whenever `key` changes, and after news on any of the topics. Gives its latest failure. */
export function useLive(
  key: string,
  topics: readonly Topic[],
  load: (signal: AbortSignal) => Promise<void>,
): string | undefined {
  const [error, setError] = useState<string>();
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    let [running, stale] = [false, false];

    async function refresh(): Promise<void> {
      stale = true;
      if (running) return;
      running = true;
      while (stale && !signal.aborted) {
        stale = false;
        const start = performance.now();
        const failure = await load(signal).then(() => undefined, noticeExpiry);
        if (!signal.aborted) setError(failure);
        await pause(Math.max(REST_MS, performance.now() - start));
      }
      running = false;
    }

    void refresh();
    const unsubscribe = changed.subscribe((topic) => {
      if (topic === 'everything' || topics.includes(topic)) void refresh();
    });
    return () => {
      unsubscribe();
      controller.abort();
    };
  }, [key]);
  return error;
}

export interface Resource<Data> {
  /** The last that loaded, also while a newer one loads or fails. */
  readonly data?: Data;
  readonly error?: string;
}

export function useResource<Data>(path: string, topics: readonly Topic[]): Resource<Data> {
  const [data, setData] = useState<Data>();
  const error = useLive(path, topics, async (signal) => setData(await get<Data>(path, signal)));
  return { data, error };
}
