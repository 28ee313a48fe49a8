import { GatewayError } from '../core/errors.ts';
import type { Environment } from '../core/provider.ts';
import { COMPATIBLE, PRESETS, type Preset } from './presets.ts';
import type { ProviderEntry } from './settings.ts';
import { isLoopback } from './transport.ts';

/** Where an entry's calls go, once its preset and the environment have had their say. */
export interface Connection {
  readonly preset: Preset;
  readonly baseUrl: string;
  readonly location: 'local' | 'cloud';
  /** The server is the vendor's own, so it needs a key. */
  readonly atVendor: boolean;
  readonly keyVariables: readonly string[];
}

function presetUrl(name: string, { baseUrl, localUrlVariable }: Preset, env: Environment): string {
  const local = localUrlVariable && env[localUrlVariable]?.trim();
  if (local) {
    const url = local.includes('://') ? local : `http://${local}`;
    if (URL.canParse(url) && /^https?:/i.test(url)) return url;
    throw new GatewayError('unavailable', `${localUrlVariable} is not an HTTP address such as ${baseUrl}.`);
  }
  if (!baseUrl) throw new GatewayError('unavailable', `Set providers.${name}.baseUrl to the server's address.`);
  return baseUrl.replace(/\{(\w+)\}/, (_, variable: string) => {
    const value = env[variable]?.trim();
    if (!value) throw new GatewayError('signed_out', `Set ${variable}, or providers.${name}.baseUrl.`);
    return encodeURIComponent(value);
  });
}

/** Fails with what to set. */
export function connectionOf(name: string, entry: ProviderEntry, env: Environment): Connection {
  const named = PRESETS[entry.kind] ?? COMPATIBLE;
  const url = new URL(entry.baseUrl ?? presetUrl(name, named, env));
  const runsHere = named.localUrlVariable !== undefined;
  const atVendor = !runsHere && named.baseUrl !== undefined && new URL(named.baseUrl).origin === url.origin;
  const preset = entry.kind === 'openai' && !atVendor ? COMPATIBLE : named;
  if (preset.apiRoot !== undefined) url.pathname = url.pathname.replace(/(\/v1)?\/*$/, preset.apiRoot);
  return {
    preset,
    baseUrl: url.href,
    location: entry.location ?? (runsHere && isLoopback(url) ? 'local' : 'cloud'),
    atVendor,
    keyVariables: named.generic && !atVendor ? [] : (named.keyVariables ?? []),
  };
}
