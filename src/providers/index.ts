import { findPresets } from './discovery.ts';
import type { ProviderFactory, ProviderHost } from './factory.ts';
import { httpProvider } from './http-provider.ts';
import { PRESETS } from './presets.ts';
import { findEngine, localVoice } from './voice/local.ts';
import { piper } from './voice/piper.ts';
import { whisper } from './voice/whisper.ts';

const ENGINES = new Map([
  ['whisper', whisper],
  ['piper', piper],
]);

/** Every provider that is not a bridge: vendors' APIs, local servers and local voices. */
export function httpProviders(host: ProviderHost): ProviderFactory {
  return {
    kinds: [...Object.keys(PRESETS), ...ENGINES.keys()],
    create(name, entry, { chosen }) {
      const engine = ENGINES.get(entry.kind);
      return engine ? localVoice(engine, name, entry, host) : httpProvider(name, entry, chosen, host);
    },
    discover: () =>
      Promise.all([...findPresets(host), ...[...ENGINES].map(([kind, engine]) => findEngine(engine, kind, host))]),
  };
}
