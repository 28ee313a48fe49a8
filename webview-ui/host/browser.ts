import { accepted } from '../data/response.ts';
import { createStore } from '../store.ts';
import { copyText } from './clipboard.ts';
import { type Host, TOKEN_VARIABLE } from './host.ts';

const TOKEN_KEY = 'llm-gateway-token';

/** Kept for this tab alone, and never in a cookie, which another site could make the browser send. */
export const tabToken = {
  get: (): string | null => sessionStorage.getItem(TOKEN_KEY),
  set: (token: string): void => sessionStorage.setItem(TOKEN_KEY, token),
  clear: (): void => sessionStorage.removeItem(TOKEN_KEY),
};

export function browserHost(): Host {
  takeTokenFromAddress();
  const route = createStore(location.hash.slice(1));
  route.subscribe((value) => {
    if (value === location.hash.slice(1)) return;
    // Stepping through the calls of one panel is a single step for the Back button.
    const stepping = location.hash.startsWith(`#${value.split('/')[0]}/`);
    history[stepping ? 'replaceState' : 'pushState'](null, '', `#${value}`);
  });
  addEventListener('hashchange', () => {
    if (takeTokenFromAddress()) location.reload();
    else route.set(location.hash.slice(1));
  });

  return {
    gateway: createStore<{ url?: string } | undefined>({ url: location.origin }),
    route,
    fetch: fetchWithToken,
    async save(path, fileName) {
      const response = await accepted(await fetchWithToken('GET', path));
      const href = URL.createObjectURL(await response.blob());
      Object.assign(document.createElement('a'), { href, download: fileName }).click();
      URL.revokeObjectURL(href);
    },
    copyWithToken: (text) => copyText(text.split(TOKEN_VARIABLE).join(tabToken.get() ?? '')),
  };
}

function takeTokenFromAddress(): boolean {
  // A token may hold a plus sign, which a query string would read as a space.
  const token = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')).get('token');
  if (token === null) return false;
  tabToken.set(token);
  history.replaceState(null, '', location.pathname);
  return true;
}

async function fetchWithToken(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
  const headers = new Headers();
  const token = tabToken.get();
  if (token) headers.set('authorization', `Bearer ${token}`);
  if (body !== undefined) headers.set('content-type', 'application/json');
  try {
    return await fetch(path, { method, headers, signal, body: JSON.stringify(body), cache: 'no-store' });
  } catch (error) {
    throw signal?.aborted ? error : new Error('The gateway does not answer. Is it running?');
  }
}
