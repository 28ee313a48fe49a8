import type { Environment, Log } from '../core/provider.ts';
import type { GatewayEvent } from '../server/api.ts';

export interface GatewayOptions {
  readonly env: Environment;
  readonly log: Log;
  /** Left out: `LLM_GATEWAY_DATA_DIR`, or the user's own. */
  readonly dataDir?: string;
  readonly configFile?: string;
  readonly host?: string;
  readonly port?: number;
  /** For one command: if it has to own the gateway, others wait for it to leave rather than follow it. */
  readonly transient?: boolean;
  /** The keys of the window that runs the gateway, which has them before any loan is open. */
  storedKey?(provider: string): string | undefined;
}

/** The owner's API, at an address that has proved to be this user's gateway. */
export interface GatewayClient {
  readonly url: string;
  readonly token: string;
  /** Sends `body` as JSON and resolves to the response, whatever its status. Never goes through a proxy. */
  request(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<Response>;
  /** The same for a JSON response; fails with the gateway's own message. */
  json<Result>(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<Result>;
  /** Ends when the gateway goes or the signal aborts. */
  events(signal: AbortSignal): AsyncIterable<GatewayEvent>;
}

export type MemberState =
  | { readonly status: 'starting' }
  | { readonly status: 'running'; readonly role: 'owner' | 'guest'; readonly client: GatewayClient }
  /** Somebody stopped it, and no window takes over until somebody starts it. */
  | { readonly status: 'stopped' }
  | { readonly status: 'failed'; readonly problem: string };

/** One process's place at the data folder: it owns the gateway, or follows the owner and takes over when that goes. */
export interface Member {
  readonly dataDir: string;
  state(): MemberState;
  /** These three act on the one gateway, whichever process owns it. */
  start(): Promise<void>;
  stop(): Promise<void>;
  restart(): Promise<void>;
  /** Hands the gateway to another member, if there is one, after giving calls under way this long to finish. */
  leave(graceMs?: number): Promise<void>;
}
