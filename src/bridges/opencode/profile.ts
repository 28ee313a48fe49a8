import { existsSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { NewSessionResponse, SessionConfigSelectOption } from '@agentclientprotocol/sdk';
import { digestOf } from '../../core/memo.ts';
import type { ChatRequest, Tool } from '../../core/request.ts';
import type { Connection } from '../acp/connection.ts';
import { type Agent, acpDriver, type Session } from '../acp/driver.ts';
import type { Cli, Driver } from '../bridge.ts';
import { nearestEffort } from '../effort.ts';
import { notLockable, signedOut } from '../failures.ts';
import { requireModel } from '../refusals.ts';
import { generation } from './generation.ts';
import { turnFile } from './history.ts';
import { launchOpencode } from './lockdown.ts';
import { FILES } from './plugin.ts';

/** To allow a tool of the caller's by one of these names would allow opencode's own. */
const RESERVED =
  /^(bash|read|glob|grep|list|edit|write|(apply_)?patch|task|todo(read|write)|web(fetch|search)|skill|question|lsp|invalid|execute|plan_(enter|exit)|doom_loop|external_directory)$/;
const OWN_SETTINGS =
  'Providers that are defined only in opencode.json are not offered, since the lock-down hides that file.';

type Configured = Pick<NewSessionResponse, 'configOptions'>;

function choices({ configOptions }: Configured, id: string): SessionConfigSelectOption[] {
  const option = configOptions?.find((each) => each.id === id);
  return option?.type === 'select' ? option.options.flatMap((each) => ('group' in each ? each.options : [each])) : [];
}

async function attach({ bridge, folder }: Cli, connection: Connection): Promise<Agent> {
  /** opencode loads its plugins' tools once for each directory, so each set of tools has its own. */
  const directories = new Map<string, Promise<string>>();

  async function createDirectory(tools: readonly Tool[]): Promise<string> {
    const directory = await mkdtemp(join(folder, 'tools-'));
    await writeFile(join(directory, FILES.tools), JSON.stringify(tools));
    return directory;
  }

  async function newSession(tools: readonly Tool[]): Promise<NewSessionResponse & { cwd: string }> {
    const directory = directories.get(digestOf(tools)) ?? createDirectory(tools);
    directories.set(digestOf(tools), directory);
    const cwd = await directory;
    const session = await connection.request<NewSessionResponse>('session/new', { cwd, mcpServers: [] });
    if (!existsSync(join(cwd, FILES.loaded))) throw notLockable(bridge, "it does not load the gateway's plugin");
    return { ...session, cwd };
  }

  const models = choices(await newSession([]), 'model').map(({ value, name }) => ({ name: value, display: name }));
  if (!models.length) throw signedOut(bridge);

  async function open(request: ChatRequest, dropped: Set<string>): Promise<Session> {
    requireModel(bridge, request.model, models);
    const { sessionId, cwd } = await newSession(request.tools);
    const choose = (configId: string, value: string): Promise<Configured> =>
      connection.request('session/set_config_option', { sessionId, configId, value });
    const levels = choices(await choose('model', request.model), 'effort').map(({ value }) => value);
    const effort = nearestEffort(request, levels, dropped);
    // Left alone, it takes the lowest.
    if (levels.length) await choose('effort', effort ?? 'default');
    const file = join(cwd, `${sessionId}.json`);
    return {
      id: sessionId,
      async prepare(turn) {
        await writeFile(file, turnFile(bridge, turn.request));
        return generation(bridge, turn.feed);
      },
      discard: () => Promise.all([rm(file, { force: true }), connection.request('session/close', { sessionId })]),
    };
  }

  return { open, models: async () => models, account: async () => ({ warnings: [OWN_SETTINGS] }) };
}

export const opencode: Driver = acpDriver({
  oldest: '1.19.0',
  conversationsPerProcess: 100,
  abilities: [],
  reservedNames: RESERVED,
  launch: async (cli) => ({ child: await launchOpencode(cli), attach: (connection) => attach(cli, connection) }),
});
