import { counted } from '../core/counted.ts';
import { messageOf } from '../core/errors.ts';
import { canChat } from '../core/provider.ts';
import { promptRequest } from '../core/request.ts';
import type { Call } from '../pipeline/call.ts';
import type { Listing } from '../pipeline/catalog.ts';
import { NO_PROVIDER } from '../routing/index.ts';
import type { DiscoveryView, DoctorView } from './api.ts';
import type { Services } from './services.ts';

type Check = DoctorView['checks'][number];
type Trial = Pick<Call, 'caller' | 'signal'>;

/** The whole scan, with the live state of what is connected. */
export async function discoveryView({ catalog, config }: Services): Promise<DiscoveryView> {
  const findings = (await catalog.discover()).map(async (finding) => {
    const provider = catalog.providers().find(({ name }) => name === finding.name);
    const connected = Object.hasOwn(config.current().providers, finding.name) || Boolean(provider?.chosen);
    return { ...finding, connected, status: (await provider?.status?.()) ?? finding.status };
  });
  return { findings: await Promise.all(findings) };
}

/** Checks the settings, the store and every provider. With `trial`, each connected provider gets one tiny real call. */
export async function examine(services: Services, trial?: Trial): Promise<DoctorView> {
  const { config, catalog } = services;
  catalog.forgetModels();
  const [{ findings }, listings] = await Promise.all([discoveryView(services), catalog.listings()]);
  const providers = listings.filter(({ provider }) => provider.name !== 'echo');
  const unconnected = findings.filter(
    ({ type, name }) => type === 'bridge' && !providers.some(({ provider }) => provider.name === name),
  );
  return {
    checks: [
      { name: 'settings', ok: !config.problem(), detail: config.problem() ?? config.file },
      await checkStore(services),
      ...(await checkPlugins(services)),
      ...(await Promise.all(providers.map((listing) => checkProvider(listing, services, trial)))),
      ...unconnected.map(({ name, found, detail, status }) => ({
        name,
        ok: true,
        optional: true,
        detail: found ? `Not connected. ${detail}` : detail,
        status,
      })),
      ...(providers.length ? [] : [{ name: 'providers', ok: false, detail: NO_PROVIDER }]),
    ],
  };
}

async function checkStore({ storage }: Services): Promise<Check> {
  try {
    storage.calls.assertWritable();
    return { name: 'history', ok: true, detail: `${counted((await storage.calls.size()).calls, 'call')}.` };
  } catch (error) {
    return { name: 'history', ok: false, detail: messageOf(error) };
  }
}

async function checkPlugins({ plugins }: Services): Promise<Check[]> {
  try {
    const hooks = await plugins();
    return hooks ? [{ name: 'plugins', ok: true, detail: hooks.names.join(', ') || 'Their folders hold none.' }] : [];
  } catch (error) {
    return [{ name: 'plugins', ok: false, detail: messageOf(error) }];
  }
}

async function checkProvider(
  { provider, targets, error }: Listing,
  { pipeline }: Services,
  trial?: Trial,
): Promise<Check> {
  const { name } = provider;
  const status = await provider.status?.();
  if (status && status.state !== 'ready') return { name, ok: false, detail: status.problem ?? status.state, status };
  if (error) return { name, ok: false, detail: error.message, status };
  const detail = `${counted(targets.length, 'model')}.`;
  const [cheapest] = targets
    .filter(({ model }) => canChat(model))
    .sort((a, b) => (a.model.price?.output ?? Number.MAX_VALUE) - (b.model.price?.output ?? Number.MAX_VALUE));
  if (!trial || !cheapest || !provider.chosen) return { name, ok: true, detail, status };
  try {
    const request = { ...promptRequest(cheapest.id, 'Say OK.'), maxTokens: 16 };
    const { record } = await pipeline.complete({
      ...trial,
      request,
      entry: 'doctor',
      cache: 'skip',
      fallback: false,
      internal: true,
    });
    return { name, ok: true, detail: `${detail} ${record.model} answered in ${record.durationMs} ms.`, status };
  } catch (failure) {
    return { name, ok: false, detail: messageOf(failure), status };
  }
}
