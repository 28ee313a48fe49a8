import { GatewayError, toGatewayError } from '../../core/errors.ts';
import type { Log } from '../../core/provider.ts';
import type { BridgeSettings } from '../settings.ts';
import type { Child } from './child.ts';

const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 60_000;
/** Starting the next process waits until the call that took the last one has had the processor. */
const SUCCESSOR_DELAY_MS = 250;
/** A CLI's first start may unpack it. */
const LEAST_START_SECONDS = 60;

export interface Supervised {
  readonly child: Child;
  ping(): Promise<unknown>;
}

export interface Lease<Server> {
  readonly server: Server;
  /** Lets no other call have this process. */
  retire(): void;
  release(): void;
}

export interface Supervisor<Server> {
  /** The warm process, started if need be. After its last use it is replaced, and stops once it is released. */
  lease(wear?: { readonly usesPerProcess: number }): Promise<Lease<Server>>;
  /** The warm process, if there is one. Looking does not keep it from going idle. */
  peek(): Promise<Server> | undefined;
  /** Starts it without waiting. */
  warm(): void;
  close(): Promise<void>;
}

export interface SupervisorOptions<Server> {
  readonly display: string;
  readonly settings: () => Pick<BridgeSettings, 'watchdog' | 'autoSpawn' | 'idleSeconds' | 'hangSeconds'>;
  readonly log: Log;
  /** Every child goes through `adopt`, so that a start that fails or hangs leaves none behind. */
  start(adopt: (child: Child) => Child): Promise<Server>;
}

interface Instance<Server> {
  readonly ready: Promise<Server>;
  readonly children: Set<Child>;
  uses: number;
  leases: number;
  stopped?: boolean;
}

/** Asks for a sign of life at intervals, and stops a process that gives none. */
function watch(server: Supervised, seconds: number, onAlive: () => void, onHung: () => void): void {
  let answered = true;
  const alive = (): void => {
    answered = true;
    if (!server.child.ended.aborted) onAlive();
  };
  const timer = setInterval(() => {
    if (!answered) return onHung();
    answered = false;
    server.ping().then(alive, alive);
  }, seconds * 1000).unref();
  server.child.ended.addEventListener('abort', () => clearInterval(timer));
}

class ProcessSupervisor<Server extends Supervised> implements Supervisor<Server> {
  private readonly instances = new Set<Instance<Server>>();
  private current?: Instance<Server>;
  private crashes?: { readonly count: number; readonly error: GatewayError; readonly retryAt: number };
  private nextStart?: NodeJS.Timeout;
  private idle?: NodeJS.Timeout;
  private closed = false;

  constructor(private readonly options: SupervisorOptions<Server>) {}

  async lease(wear?: { readonly usesPerProcess: number }): Promise<Lease<Server>> {
    const instance = this.ensure();
    instance.leases++;
    clearTimeout(this.idle);
    const wornOut = wear && ++instance.uses >= wear.usesPerProcess;
    if (wornOut) this.current = undefined;
    let released = false;
    const release = (): void => {
      if (released) return;
      released = true;
      if (--instance.leases === 0 && instance !== this.current) this.stop(instance);
      this.stopWhenIdle();
    };
    try {
      const server = await instance.ready;
      if (wornOut) this.startIn(SUCCESSOR_DELAY_MS);
      return { server, release, retire: () => this.retire() };
    } catch (error) {
      release();
      throw error;
    }
  }

  peek(): Promise<Server> | undefined {
    return this.current?.ready;
  }

  warm(): void {
    this.startIn(0);
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.nextStart);
    clearTimeout(this.idle);
    await Promise.all([...this.instances].map((instance) => this.stop(instance)));
  }

  private ensure(): Instance<Server> {
    if (this.closed) throw new GatewayError('unavailable', `${this.options.display} has been disconnected.`);
    if (this.current) return this.current;
    const retryAfterMs = (this.crashes?.retryAt ?? 0) - Date.now();
    if (retryAfterMs > 0) throw new GatewayError('unavailable', `${this.crashes?.error.message}`, { retryAfterMs });
    return this.start();
  }

  private start(): Instance<Server> {
    const { display, settings, start } = this.options;
    const { hangSeconds } = settings();
    const children = new Set<Child>();
    const hung = (): void => {
      for (const child of children) child.stop(new GatewayError('unavailable', `${display} stopped responding.`));
    };
    const deadline = setTimeout(hung, Math.max(hangSeconds, LEAST_START_SECONDS) * 1000).unref();
    const adopt = (child: Child): Child => {
      children.add(child);
      child.exited.then(() => children.delete(child));
      if (instance.stopped) child.stop();
      return child;
    };
    const ready = Promise.resolve(adopt).then(start);
    const instance: Instance<Server> = { ready, children, uses: 0, leases: 0 };
    ready
      .finally(() => clearTimeout(deadline))
      .then((server) => {
        const { ended } = server.child;
        ended.throwIfAborted();
        ended.addEventListener('abort', () => this.lost(instance, ended.reason));
        watch(server, hangSeconds, () => (this.crashes = undefined), hung);
      })
      .catch((error) => this.lost(instance, toGatewayError(error)));
    this.instances.add(instance);
    this.current = instance;
    return instance;
  }

  private lost(instance: Instance<Server>, error: GatewayError): void {
    if (instance.stopped) return;
    this.stop(instance);
    // Signed out or incompatible: only the user can help, and the next call looks again.
    if (error.kind !== 'unavailable') return;
    const count = (this.crashes?.count ?? 0) + 1;
    const delay = count === 1 ? 0 : Math.min(FIRST_BACKOFF_MS * 2 ** (count - 2), LONGEST_BACKOFF_MS);
    this.crashes = { count, error, retryAt: Date.now() + delay };
    this.options.log('warn', `${this.options.display} crashed or hung.`);
    if (this.options.settings().watchdog) this.startIn(delay);
  }

  private startIn(delay: number): void {
    clearTimeout(this.nextStart);
    if (this.closed) return;
    this.nextStart = setTimeout(() => this.current ?? this.start(), delay).unref();
  }

  /** Drops the warm process too: it read the same login as the one that was found wanting. */
  private retire(): void {
    clearTimeout(this.nextStart);
    const { current } = this;
    this.current = undefined;
    if (current?.leases === 0) this.stop(current);
  }

  private stopWhenIdle(): void {
    const { autoSpawn, idleSeconds } = this.options.settings();
    clearTimeout(this.idle);
    if (autoSpawn || this.closed || [...this.instances].some(({ leases }) => leases > 0)) return;
    this.idle = setTimeout(() => this.retire(), idleSeconds * 1000).unref();
  }

  private async stop(instance: Instance<Server>): Promise<void> {
    instance.stopped = true;
    if (this.current === instance) this.current = undefined;
    for (const child of instance.children) child.stop();
    await instance.ready.catch(() => {});
    await Promise.all([...instance.children].map(({ exited }) => exited));
    this.instances.delete(instance);
  }
}

export function supervise<Server extends Supervised>(options: SupervisorOptions<Server>): Supervisor<Server> {
  return new ProcessSupervisor(options);
}
