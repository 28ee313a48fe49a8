import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import * as z from 'zod';
import { OWNER } from '../core/caller.ts';
import { GatewayError } from '../core/errors.ts';
import type { State } from '../core/storage.ts';
import { accountName, type Tokens } from './tokens.ts';

export const password = z.string().min(8, 'Use at least 8 characters.').max(1024);

export const newUser = z.strictObject({
  username: z
    .string()
    .toLowerCase()
    .pipe(accountName)
    .refine((name) => name !== OWNER, `"${OWNER}" is the name of whoever runs the gateway`),
  password,
  role: z.enum(['admin', 'member']).default('member'),
  /** Gives the name of a removed user out again, and with it their history and memory. */
  reclaim: z.boolean().default(false),
});

type Role = z.output<typeof newUser>['role'];

export interface Users {
  list(): Promise<{ readonly username: string; readonly role: Role }[]>;
  add(user: z.output<typeof newUser>): Promise<void>;
  remove(username: string): Promise<void>;
  setPassword(username: string, password: string): Promise<void>;
  /** `address` is where the attempt comes from. */
  logIn(
    username: string,
    password: string,
    address: string,
  ): Promise<{ readonly sessionToken: string; readonly expiresAt: string }>;
}

interface Secret {
  readonly salt: string;
  readonly hash: string;
  readonly cost: { readonly N: number; readonly r: number; readonly p: number };
}

/** A removed user's account stays, without its secret, so that the name is not given out by accident. */
interface Account {
  readonly role: Role;
  readonly secret?: Secret;
}

const SESSION_MS = 12 * 3_600_000;
const ATTEMPT_WINDOW_MS = 300_000;
const ATTEMPTS_PER_NAME = 5;
/** Generous, since behind a reverse proxy a whole team has one address. */
const ATTEMPTS_PER_ADDRESS = 100;
const COST = { N: 2 ** 15, r: 8, p: 3 };
/** Hashed in place of an unknown user's, so that the time taken does not tell which names exist. */
const NOBODY: Secret = { salt: '', hash: '', cost: COST };

export function createUsers(state: State, tokens: Tokens): Users {
  const accounts = state.collection<Account>('users');
  const attempts = new LRUCache<string, { count: number }>({ max: 10_000, ttl: ATTEMPT_WINDOW_MS });
  // Hashing shares Node's few threads with the history's writes.
  const inTurn = pLimit(1);

  const derive = (text: string, { salt, cost }: Omit<Secret, 'hash'>): Promise<Buffer> =>
    inTurn(
      () =>
        new Promise<Buffer>((resolve, reject) =>
          scrypt(text.normalize(), salt, 32, { ...cost, maxmem: 256 * cost.N * cost.r }, (error, key) =>
            error ? reject(error) : resolve(key),
          ),
        ),
    );

  async function secretOf(text: string): Promise<Secret> {
    const seed = { salt: randomBytes(16).toString('base64'), cost: COST };
    return { ...seed, hash: (await derive(text, seed)).toString('base64') };
  }

  async function setSecret(username: string, secret: Secret | undefined): Promise<void> {
    await accounts.update(username, 'account', (account) => {
      if (!account?.secret) throw new GatewayError('not_found', `There is no user "${username}".`);
      return { role: account.role, secret };
    });
    attempts.delete(`name ${username}`);
  }

  /** Counted before the hash is made, so that many attempts at once gain nothing. */
  function spendAttempt(key: string, limit: number): { count: number } {
    const spent = attempts.get(key) ?? { count: 0 };
    if (spent.count >= limit) {
      const retryAfterMs = attempts.getRemainingTTL(key);
      throw new GatewayError(
        'rate_limited',
        `Too many attempts. Try again in ${Math.ceil(retryAfterMs / 1000)} seconds.`,
        { retryAfterMs },
      );
    }
    if (!spent.count++) attempts.set(key, spent);
    return spent;
  }

  return {
    list: async () =>
      (await accounts.list()).flatMap(({ user, value }) => (value.secret ? { username: user, role: value.role } : [])),
    async add({ username, password, role, reclaim }) {
      const secret = await secretOf(password);
      await accounts.update(username, 'account', (account) => {
        if (account?.secret) throw new GatewayError('conflict', `There is already a user "${username}".`);
        if (account && !reclaim) {
          throw new GatewayError(
            'conflict',
            `A removed user was called "${username}". Pass --reclaim to give the new one their history and memory.`,
          );
        }
        return { role, secret };
      });
    },
    async remove(username) {
      await setSecret(username, undefined);
      await tokens.revoke(({ user }) => user === username);
    },
    async setPassword(username, password) {
      await setSecret(username, await secretOf(password));
      await tokens.revoke(({ user, role }) => user === username && role !== 'client');
    },
    async logIn(typedName, password, address) {
      const username = typedName.trim().toLowerCase();
      const spent = [
        spendAttempt(`address ${address}`, ATTEMPTS_PER_ADDRESS),
        spendAttempt(`name ${username}`, ATTEMPTS_PER_NAME),
      ];
      const { secret = NOBODY } = (await accounts.get(username, 'account')) ?? {};
      const derived = await derive(password, secret);
      // Read again, since the user may have been removed while the hash was waiting for its turn.
      const account = await accounts.get(username, 'account');
      if (!account?.secret || !timingSafeEqual(derived, Buffer.from(account.secret.hash, 'base64'))) {
        throw new GatewayError('unauthenticated', 'Wrong user name or password.');
      }
      for (const counter of spent) counter.count--;
      const expiresAt = Date.now() + SESSION_MS;
      const sessionToken = await tokens.issue({ user: username, name: username, role: account.role }, expiresAt);
      return { sessionToken, expiresAt: new Date(expiresAt).toISOString() };
    },
  };
}
