import { EventEmitter, once } from 'node:events';
import { GatewayError } from '../core/errors.ts';
import type { Log } from '../core/provider.ts';
import type { GatewayClient, GatewayOptions, Member, MemberState } from '../host/contract.ts';
import { joinGateway } from '../host/member.ts';
import type { SettingsView } from '../server/api.ts';
import { assertBuildIsCurrent } from './drift.ts';

export interface Flags {
  readonly config?: string;
  readonly dataDir?: string;
  readonly port?: number;
  readonly host?: string;
  /** Set for the commands that run a team's gateway. */
  readonly team?: boolean;
}

type Running = Extract<MemberState, { status: 'running' }>;

export interface Joined {
  readonly member: Member;
  /** Waits out a start or a takeover. */
  running(): Promise<Running>;
}

/** Standard output is for results, and for the MCP protocol. */
export const log: Log = (level, message) => console.error(level === 'info' ? message : `${level}: ${message}`);

export function optionsOf({ config, dataDir, port, host, team }: Flags): GatewayOptions {
  // Elsewhere, as when an agent starts `mcp` in a project, DATABASE_URL is that project's own database.
  const env = team ? process.env : { ...process.env, DATABASE_URL: undefined };
  return { env, log, configFile: config, dataDir, port, host };
}

export async function join(options: GatewayOptions, onChange?: (state: MemberState) => void): Promise<Joined> {
  await assertBuildIsCurrent();
  const changes = new EventEmitter().setMaxListeners(0);
  const member = joinGateway(options, (state) => {
    changes.emit('change');
    onChange?.(state);
  });
  return {
    member,
    async running() {
      for (;;) {
        const state = member.state();
        if (state.status === 'running') return state;
        if (state.status === 'failed') throw new GatewayError('unavailable', state.problem);
        if (state.status === 'stopped')
          throw new GatewayError('unavailable', 'The gateway was stopped in the editor. Start it there.');
        await once(changes, 'change');
      }
    },
  };
}

/** Otherwise a team's users or calls would go, unnoticed, into the store of the gateway that happens to run. */
export async function assertSameDatabase(client: GatewayClient, flags: Flags): Promise<void> {
  const url = optionsOf(flags).env.DATABASE_URL?.trim();
  if (!url) return;
  const { databaseOf } = await import('../config/shape.ts');
  const { database } = await client.json<SettingsView>('GET', '/api/dashboard/settings');
  if (database !== undefined && database === databaseOf(url)) return;
  throw new GatewayError(
    'conflict',
    `The gateway at ${client.url} does not use the database in DATABASE_URL. Unset it, stop that gateway, or give another --data-dir.`,
  );
}

/** Runs a command against the running gateway or, if there is none, against one of its own on a spare port. */
export async function withGateway<Result>(
  flags: Flags,
  use: (client: GatewayClient, own: boolean) => Promise<Result>,
): Promise<Result> {
  const { member, running } = await join({
    ...optionsOf(flags),
    port: 0,
    transient: true,
    log: (level, message) => level !== 'info' && log(level, message),
  });
  try {
    const { client, role } = await running();
    if (role === 'guest') await assertSameDatabase(client, flags);
    return await use(client, role === 'owner');
  } finally {
    await member.leave();
  }
}
