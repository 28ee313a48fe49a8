import { BRIDGE_NOTICE, type Finding } from '../providers/factory.ts';
import type { DiscoveryView, ModelsView } from '../server/api.ts';
import { type Flags, withGateway } from './gateway.ts';
import { confirm } from './prompt.ts';

export function findingLine({ display, detail, status }: Finding): string {
  return `  ${display}: ${[detail, status?.problem].filter(Boolean).join(' ')}`;
}

export function discover(flags: Flags & { readonly yes?: boolean }): Promise<void> {
  return withGateway(flags, async (client) => {
    const { findings } = await client.json<DiscoveryView>('GET', '/api/dashboard/discover');
    const names: string[] = [];
    for (const finding of findings.filter(({ found }) => found)) {
      console.log(`${findingLine(finding)}${finding.connected ? ' (connected)' : ''}`);
      if (finding.connected) continue;
      const { name, display, notice, type, optIn } = finding;
      if (notice) console.log(`    ${BRIDGE_NOTICE}\n    ${notice.text}\n    Terms: ${notice.termsUrl}`);
      if (type === 'key') console.log('    Once connected, fallback and "auto" may use it, and it bills by the token.');
      if (flags.yes && optIn)
        console.log('    Left out. Run this in a terminal without --yes, or list it under `providers`.');
      else if (flags.yes || (await confirm(`Connect ${display}?`))) names.push(name);
    }
    if (names.length) {
      await client.json('POST', '/api/dashboard/providers', { names });
      console.log(`Connected ${names.join(', ')}.`);
    }
    const { advice } = await client.json<ModelsView>('GET', '/api/dashboard/models');
    if (advice) console.log(advice);
  });
}
