import {
  CLIENTS,
  type Client,
  clientNamed,
  connectedNames,
  listClients,
  nameProblem,
  OTHER,
  type Plan,
  planConnect,
  planDisconnect,
  revokeToken,
  Unwritable,
} from '../connect/index.ts';
import { messageOf } from '../core/errors.ts';
import { didYouMean } from '../core/near.ts';
import type { GatewayClient } from '../host/contract.ts';
import { dataDirOf } from '../host/data-dir.ts';
import type { SettingsView } from '../server/api.ts';
import { type Flags, optionsOf, withGateway } from './gateway.ts';
import { confirm } from './prompt.ts';

interface ConnectFlags extends Flags {
  readonly yes?: boolean;
  readonly undo?: boolean;
  readonly name?: string;
}

const SHORT_NAMES = new Map([
  ['claude', 'claude-code'],
  ['cn', 'continue'],
]);

export async function connect(words: readonly string[], flags: ConnectFlags): Promise<void> {
  const typed = words.join(' ').trim().toLowerCase().replace(/\s+/g, '-');
  const name = SHORT_NAMES.get(typed) ?? typed;
  if (flags.name !== undefined && name !== OTHER.name) throw new Error('--name goes with `connect other`.');
  if (flags.undo) return undo(flags.name ?? name, flags);
  if (!name) return list(flags);
  try {
    await connectOne(chosenClient(name, flags), flags);
  } catch (error) {
    if (!(error instanceof Unwritable)) throw error;
    throw new Error(`${error.message} \`llm-gateway connect other\` gives the values to enter by hand.`);
  }
}

function chosenClient(name: string, flags: ConnectFlags): Client {
  const names = [...CLIENTS, OTHER].map((client) => client.name);
  if (!names.includes(name))
    throw new Error(`There is no client "${name}".${didYouMean(name, names)} The clients are ${names.join(', ')}.`);
  const problem = flags.name !== undefined && nameProblem(flags.name);
  if (problem) throw new Error(`--name: ${problem}`);
  return clientNamed(flags.name ?? name);
}

async function list(flags: Flags): Promise<void> {
  const clients = await listClients(optionsOf(flags));
  const rows = clients.some(({ name }) => name === OTHER.name) ? clients : [...clients, { ...OTHER, state: '' }];
  for (const { name, state = '', summary } of rows) console.log(`${name.padEnd(15)} ${state.padEnd(10)} ${summary}`);
  console.log('\n`llm-gateway connect CLIENT` shows the change and asks. `--undo` takes it back.');
}

/** A gateway that runs for this command alone is on a spare port. */
async function lastingUrl(gateway: GatewayClient, own: boolean): Promise<string> {
  if (!own) return gateway.url;
  const { settings } = await gateway.json<SettingsView>('GET', '/api/dashboard/settings');
  return `http://127.0.0.1:${settings.server.port}`;
}

async function connectOne(client: Client, flags: ConnectFlags): Promise<void> {
  // The gateway is not held while the user thinks, since a window that opens meanwhile would have to wait for it.
  const withPlan = <Result>(use: (plan: Plan<Record<string, string>>, own: boolean) => Promise<Result>) =>
    withGateway(flags, async (gateway, own) =>
      use(await planConnect(client, gateway, await lastingUrl(gateway, own), optionsOf(flags)), own),
    );
  const apply = async (plan: Plan<Record<string, string>>, own: boolean): Promise<void> => {
    const values = Object.entries(await plan.apply());
    console.log(`Connected ${client.display}. ${client.next}`);
    for (const [label, value] of values) console.log(`  ${`${label}:`.padEnd(20)}${value}`);
    if (own && !client.stdio) console.log('No gateway is running. Open the editor, or run `llm-gateway serve`.');
  };
  await withPlan(async (plan, own) => {
    show(client, plan);
    if (flags.yes) await apply(plan, own);
  });
  if (!flags.yes && (await agreed(`Connect ${client.display}?`))) await withPlan(apply);
}

/** One client that cannot be undone does not hold up the others. */
async function undo(named: string, flags: ConnectFlags): Promise<void> {
  const options = optionsOf(flags);
  const names = named && named !== 'all' ? [named] : await connectedNames(dataDirOf(options));
  if (!names.length) console.log('No client is connected.');
  const revoke = (name: string): Promise<boolean> => withGateway(flags, (gateway) => revokeToken(gateway, name));
  for (const client of names.map(clientNamed)) {
    try {
      const plan = await planDisconnect(client, revoke, options);
      show(client, plan);
      if (!flags.yes && !(await agreed(`Disconnect ${client.display}?`))) continue;
      await plan.apply();
      console.log(`Disconnected ${client.display}.`);
    } catch (error) {
      console.error(`llm-gateway: ${messageOf(error)}`);
      process.exitCode = 1;
    }
  }
}

function show({ display }: Client, { change, lines }: Plan<unknown>): void {
  console.log(change ? `${display}, in ${change.file}:` : `${display}:`);
  console.log(lines.join('\n').replace(/^/gm, '  '));
}

async function agreed(question: string): Promise<boolean> {
  if (await confirm(question)) return true;
  console.log('Nothing was changed.');
  process.exitCode = 1;
  return false;
}
