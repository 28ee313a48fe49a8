import { hash, randomBytes } from 'node:crypto';
import * as z from 'zod';
import { type Caller, OWNER, OWNER_CALLER } from '../core/caller.ts';
import type { State } from '../core/storage.ts';

/** What a token stands for. The token itself is never stored, only its hash. */
export interface Grant extends Caller {
  readonly createdAt: number;
  readonly expiresAt?: number;
}

export interface Tokens {
  identify(token: string): Promise<Caller | undefined>;
  issue(caller: Caller, expiresAt?: number): Promise<string>;
  list(): Promise<readonly Grant[]>;
  /** Revokes the token if it came from a login. The owner's and the clients' stay. */
  endSession(token: string): Promise<void>;
  /** Resolves to how many were revoked. */
  revoke(matches: (grant: Grant) => boolean): Promise<number>;
}

/** The name of a user or a client. */
export const accountName = z
  .string()
  .regex(/^[a-z0-9][a-z0-9._-]{0,63}$/, 'Use up to 64 small letters, digits, dots, dashes and underscores');

export function newToken(): string {
  return `lgw_${randomBytes(32).toString('base64url')}`;
}

/** Hashes are what gets compared, so the time that a comparison takes says nothing of a token. */
const hashOf = (token: string): string => hash('sha256', token, 'base64url');

export function createTokens(state: State, ownerToken: string): Tokens {
  // A token is looked up before its user is known, so all of them are filed under the owner.
  const grants = state.collection<Grant>('tokens');
  const ownerHash = hashOf(ownerToken);
  const expired = ({ expiresAt = Infinity }: Grant): boolean => expiresAt <= Date.now();

  async function revoke(matches: (grant: Grant) => boolean): Promise<number> {
    const doomed = (await grants.list(OWNER)).filter(({ value }) => matches(value));
    for (const { key } of doomed) await grants.update(OWNER, key, () => undefined);
    return doomed.length;
  }

  return {
    async identify(token) {
      const key = hashOf(token);
      if (key === ownerHash) return OWNER_CALLER;
      const grant = await grants.get(OWNER, key);
      return grant && !expired(grant) ? { user: grant.user, name: grant.name, role: grant.role } : undefined;
    },
    async issue(caller, expiresAt) {
      await revoke(expired);
      const token = newToken();
      await grants.update(OWNER, hashOf(token), () => ({ ...caller, createdAt: Date.now(), expiresAt }));
      return token;
    },
    list: async () => (await grants.list(OWNER)).map(({ value }) => value),
    async endSession(token) {
      await grants.update(OWNER, hashOf(token), (grant) => (grant?.expiresAt ? undefined : grant));
    },
    revoke,
  };
}
