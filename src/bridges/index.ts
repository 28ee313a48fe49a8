import { GatewayError } from '../core/errors.ts';
import type { Finding, ProviderFactory, ProviderHost } from '../providers/factory.ts';
import type { Bridge } from './bridge.ts';
import { locate } from './process/locate.ts';
import { bridgeProvider } from './provider.ts';
import type { BridgeSettings } from './settings.ts';
import { BRIDGES } from './table.ts';

/** Only looks: no CLI runs before the user has turned its bridge on or asked for a check. */
async function find(bridge: Bridge, host: ProviderHost): Promise<Finding> {
  const { kind, display, install, signIn, optIn, caution, termsUrl } = bridge;
  const program = await locate(bridge.program, host.env);
  return {
    name: kind,
    display,
    type: 'bridge',
    found: program !== undefined,
    detail: program?.path ?? `Install it with \`${install}\`, then run \`${signIn}\`.`,
    entry: { kind },
    optIn,
    notice: { text: caution, termsUrl },
  };
}

export function bridgeProviders(host: ProviderHost, settings: () => BridgeSettings): ProviderFactory {
  return {
    kinds: BRIDGES.map(({ kind }) => kind),
    create(name, entry, { chosen }) {
      const bridge = BRIDGES.find(({ kind }) => kind === entry.kind);
      if (!bridge) throw new GatewayError('invalid_request', `There is no bridge of kind ${entry.kind}.`);
      return bridgeProvider(bridge, { name, entry, chosen, host, settings });
    },
    discover: () => Promise.all(BRIDGES.map((bridge) => find(bridge, host))),
  };
}
