import { tabToken } from '../host/browser.ts';
import { host } from '../host/current.ts';
import { createStore } from '../store.ts';
import { get, open } from './api.ts';
import { callTool, resultText } from './mcp.ts';
import { describeError, isUnauthenticated } from './response.ts';

const SIGN_OUT_MS = 3000;

export interface User {
  readonly username: string;
  readonly role: 'admin' | 'member';
}

/** Neither is set while the tab's token is being checked. `problem` is empty on a first visit. */
export const session = createStore<{ readonly user?: User; readonly problem?: string }>({});

export function isAdmin(): boolean {
  return session.get().user?.role === 'admin';
}

export async function resumeSession(): Promise<void> {
  if (host.tellEditor) return session.set({ user: { username: 'owner', role: 'admin' } });
  const token = tabToken.get();
  if (!token) return session.set({ problem: '' });
  await signInWithToken(token).catch((error) => session.set({ problem: describeError(error) }));
}

export async function signInWithToken(token: string): Promise<void> {
  try {
    if (!/^[!-~]+$/.test(token)) throw new Error('A token has no spaces or accents. Copy it again.');
    tabToken.set(token);
    const user = await get<User | { role: 'client' }>('/api/user/info');
    if (user.role === 'client') throw new Error("That is a client's token, which can only make calls.");
    session.set({ user });
  } catch (error) {
    tabToken.clear();
    throw isUnauthenticated(error) ? new Error('That token is wrong or has expired.') : error;
  }
}

export async function signInWithPassword(username: string, password: string): Promise<void> {
  const result = await callTool('authenticate_user', { username, password }).catch((error) => {
    // Until there are users, nothing can be called without a token.
    throw isUnauthenticated(error) ? new Error('This gateway has no users. Sign in with its token.') : error;
  });
  if (result.isError) throw new Error(resultText(result));
  await signInWithToken(JSON.parse(resultText(result)).sessionToken);
}

/** Reloads, so that nothing of one user's is left in memory for the next. */
export async function signOut(): Promise<void> {
  // The tab forgets its token even if the gateway cannot be told.
  await open('DELETE', '/api/user/session', undefined, AbortSignal.timeout(SIGN_OUT_MS)).catch(() => {});
  tabToken.clear();
  location.replace(location.pathname);
}
