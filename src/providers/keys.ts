import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { GatewayError, messageOf } from '../core/errors.ts';
import type { Environment } from '../core/provider.ts';
import type { ProviderHost } from './factory.ts';
import type { ProviderEntry } from './settings.ts';

export interface Key {
  readonly value: string;
  /** Where it came from, in words for the user. */
  readonly source: string;
}

/** Long enough that a busy gateway seldom reads a key file, and short enough that a rotated key applies at once. */
const KEY_FILE_LIFETIME_MS = 1000;

const FLAWS: readonly (readonly [RegExp, string])[] = [
  [/\0/, 'is not UTF-8 text. Save it as UTF-8'],
  [/[\r\n]/, 'has several lines. Keep the key alone'],
  [/^["']|^(export )?[A-Z_]+(KEY|TOKEN) ?=/, 'has quotes or a name around it. Keep the key alone'],
  [/[^\x20-\x7e]/, 'holds a character that no key has. Copy it again'],
];

/** A path as the user typed it: from the data folder, or with `~` for the home folder. */
export function settingPath(path: string, { env, dataDir }: ProviderHost): string {
  return resolve(dataDir, withHome(path, env));
}

export function withHome(path: string, env: Environment): string {
  return path.replace(/^~(?=[\\/])/, () => env.HOME ?? env.USERPROFILE ?? '~');
}

function keyOf(text: string | undefined, source: string): Key | undefined {
  const value = text?.trim();
  if (!value) return undefined;
  const flaw = FLAWS.find(([pattern]) => pattern.test(value))?.[1];
  if (flaw) throw new GatewayError('signed_out', `The key in ${source} ${flaw}.`);
  return { value, source };
}

function readKeyFile(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw new GatewayError('signed_out', `The key file cannot be read: ${messageOf(error)}`);
  }
}

/**
 * Looks in the environment, a key file, the editor's secret storage, then the configuration. The vendor's usual
 * variables count only where the entry names no variable of its own.
 */
export function keyFinder(
  name: string,
  entry: ProviderEntry,
  usualVariables: readonly string[],
  host: ProviderHost,
): () => Key | undefined {
  const { env } = host;
  const variables = entry.apiKeyEnv ? [entry.apiKeyEnv] : usualVariables;
  const variable = variables.find((each) => env[each]?.trim());
  const file = entry.apiKeyFile ?? variables.map((each) => env[`${each}_FILE`]).find(Boolean);
  const path = file && settingPath(file, host);
  const files = new LRUCache<string, string>({ max: 1, ttl: KEY_FILE_LIFETIME_MS, memoMethod: readKeyFile });
  return () =>
    (variable ? keyOf(env[variable], variable) : undefined) ??
    (path ? keyOf(files.memo(path), path) : undefined) ??
    keyOf(host.storedKey(name), "the editor's secret storage") ??
    keyOf(entry.apiKey, `providers.${name}.apiKey`);
}

export function howToSetKey(name: string, entry: ProviderEntry, usualVariables: readonly string[]): string {
  const setting = entry.apiKeyEnv ?? usualVariables[0] ?? `providers.${name}.apiKeyEnv`;
  return `Set ${setting}, or store a key for ${name} in the editor.`;
}
