import type { DoctorView } from '../server/api.ts';
import { type Flags, withGateway } from './gateway.ts';

export function doctor(flags: Flags & { readonly call?: boolean }): Promise<void> {
  return withGateway(flags, async (client, own) => {
    console.log(
      own ? '- gateway: not running. Open the editor, or run `llm-gateway serve`.' : `✓ gateway: ${client.url}`,
    );
    const { checks } = await client.json<DoctorView>('POST', '/api/dashboard/doctor', { call: flags.call });
    for (const { name, ok, optional, detail, status } of checks) {
      const facts = [status?.version, status?.plan].filter(Boolean).join(', ');
      console.log(`${optional ? '-' : ok ? '✓' : '✗'} ${name}${facts && ` (${facts})`}: ${detail}`);
      for (const warning of status?.warnings ?? []) console.log(`    ! ${warning}`);
    }
    if (checks.some(({ ok }) => !ok)) process.exitCode = 1;
  });
}
