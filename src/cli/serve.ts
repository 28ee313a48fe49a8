import { counted } from '../core/counted.ts';
import { GatewayError, messageOf } from '../core/errors.ts';
import type { GatewayClient, MemberState } from '../host/contract.ts';
import { clearStop, configFileOf } from '../host/data-dir.ts';
import type { DiscoveryView, ModelsView, SettingsView } from '../server/api.ts';
import { findingLine } from './discover.ts';
import { assertSameDatabase, type Flags, join, log, optionsOf } from './gateway.ts';
import { keepHeapSmall } from './heap.ts';

/** Under the 30 seconds after which service managers and container runtimes commonly kill. */
const DRAIN_MS = 25_000;

export async function serve(flags: Flags): Promise<void> {
  const options = optionsOf(flags);
  await clearStop(options);
  let report = (_state: MemberState): void => {};
  const { member, running } = await join(options, (state) => report(state));
  // Once each, so that a second signal ends the process at once.
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => void member.leave(DRAIN_MS).then(() => process.exit()));

  try {
    const state = await running();
    if (state.role === 'guest') await assertSameGateway(state.client, flags);
    keepHeapSmall();
    report = printState;
    printState(state);
    void printWelcome(state.client).catch(
      (error: unknown) => member.state() === state && log('warn', messageOf(error)),
    );
  } catch (error) {
    await member.leave();
    throw error;
  }
}

/** Standing by behind a gateway that differs from the one asked for would ignore the flags in silence. */
async function assertSameGateway(client: GatewayClient, flags: Flags): Promise<void> {
  await assertSameDatabase(client, flags);
  const { file } = await client.json<SettingsView>('GET', '/api/dashboard/settings');
  const samePort = flags.port === undefined || flags.port === Number(new URL(client.url).port);
  if (samePort && !flags.host && (!flags.config || file === configFileOf(optionsOf(flags)))) return;
  throw new GatewayError(
    'conflict',
    `A gateway already runs on this data folder, at ${client.url}. Stop it first, or give another --data-dir.`,
  );
}

function printState(state: MemberState): void {
  if (state.status === 'failed') log('error', state.problem);
  if (state.status === 'stopped') console.log('Stopped from the editor. Waiting to be started.');
  if (state.status !== 'running') return;
  const { url } = state.client;
  console.log(
    state.role === 'owner'
      ? `LLM Gateway is listening on ${url}`
      : `LLM Gateway already runs at ${url}. Standing by to take over.`,
  );
}

async function printWelcome(client: GatewayClient): Promise<void> {
  // A token from a variable is a server's, whose output ends up in shared logs.
  const variable = ['GATEWAY_TOKEN', 'DASHBOARD_AUTH_TOKEN'].find((name) => process.env[name]?.trim() === client.token);
  const token = variable ? `$${variable}` : client.token;
  console.log(`
Dashboard: ${client.url}/${variable ? '' : `#token=${token}`}
Try it:
  curl ${client.url}/v1/chat/completions -H "Authorization: Bearer ${token}" -H "Content-Type: application/json" -d '{"model":"echo","messages":[{"role":"user","content":"Hello"}]}'
`);
  const { providers, advice } = await client.json<ModelsView>('GET', '/api/dashboard/models');
  for (const { name, models, problem } of providers) {
    if (name !== 'echo') console.log(`${name}: ${problem ?? counted(models.length, 'model')}`);
  }
  const { settings } = await client.json<SettingsView>('GET', '/api/dashboard/settings');
  const { findings } = settings.discovery
    ? await client.json<DiscoveryView>('GET', '/api/dashboard/discover')
    : { findings: [] };
  const waiting = findings.filter(({ found, connected }) => found && !connected);
  if (waiting.length)
    console.log(['Found, for `llm-gateway discover` to connect:', ...waiting.map(findingLine)].join('\n'));
  else if (advice) console.log(advice);
}
