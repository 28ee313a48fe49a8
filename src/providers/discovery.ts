import { counted } from '../core/counted.ts';
import { messageOf, toGatewayError } from '../core/errors.ts';
import { connectionOf } from './connection.ts';
import type { Finding, ProviderHost } from './factory.ts';
import { endpointOf } from './http-provider.ts';
import { howToSetKey, keyFinder } from './keys.ts';
import { MODEL_LISTS } from './model-lists.ts';
import { PRESETS, type Preset } from './presets.ts';

type Outcome = Pick<Finding, 'found' | 'detail'>;

const PROBE_TIMEOUT_MS = 2000;

async function findServer(kind: string, preset: Preset, host: ProviderHost): Promise<Outcome> {
  const connection = connectionOf(kind, { kind }, host.env);
  const { origin } = new URL(connection.baseUrl);
  try {
    const endpoint = endpointOf(kind, { kind }, connection, host);
    const { length } = await MODEL_LISTS[preset.list ?? 'openai'](endpoint, AbortSignal.timeout(PROBE_TIMEOUT_MS));
    return { found: true, detail: `${origin}, with ${counted(length, 'model')}` };
  } catch (error) {
    if (toGatewayError(error).kind === 'signed_out') throw error;
    return { found: false, detail: `Not running at ${origin}. Start it, or set ${preset.localUrlVariable}.` };
  }
}

function isAt(address: string, vendorUrl: string): boolean {
  return URL.canParse(address) && new URL(address).origin === new URL(vendorUrl).origin;
}

/** Asks nobody: a key is not sent anywhere until its provider is used. */
function findKey(
  kind: string,
  { keyVariables = [], baseUrlVariable, baseUrl = '' }: Preset,
  host: ProviderHost,
): Outcome {
  const key = keyFinder(kind, { kind }, keyVariables, host)();
  if (!key) return { found: false, detail: howToSetKey(kind, { kind }, keyVariables) };
  const elsewhere = baseUrlVariable && host.env[baseUrlVariable];
  const isUsualKey = keyVariables.some((name) => host.env[name] || host.env[`${name}_FILE`]);
  if (elsewhere && isUsualKey && !isAt(elsewhere, baseUrl)) {
    const detail = `The key in ${key.source} belongs to the server in ${baseUrlVariable}. To use it, list that under providers.`;
    return { found: false, detail };
  }
  // Fails if the address needs a variable that is not set.
  connectionOf(kind, { kind }, host.env);
  return { found: true, detail: `The key in ${key.source}` };
}

async function find(kind: string, preset: Preset, host: ProviderHost): Promise<Finding> {
  const type = preset.localUrlVariable ? 'local' : 'key';
  const subject = { name: kind, display: preset.display, type, optIn: type === 'key', entry: { kind } } as const;
  try {
    return { ...subject, ...(await (type === 'local' ? findServer : findKey)(kind, preset, host)) };
  } catch (error) {
    return { ...subject, found: false, detail: messageOf(error) };
  }
}

export function findPresets(host: ProviderHost): Promise<Finding>[] {
  const findable = Object.entries(PRESETS).filter(([, { baseUrl }]) => baseUrl);
  return findable.map(([kind, preset]) => find(kind, preset, host));
}
