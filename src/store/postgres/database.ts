import { Socket } from 'node:net';
import { Kysely, PostgresDialect, sql } from 'kysely';
import pLimit from 'p-limit';
import pg from 'pg';
import { GatewayError, messageOf } from '../../core/errors.ts';
import type { Log } from '../../core/provider.ts';
import { repeat } from '../scheduling.ts';
import { type Queries, SCHEMA, type Tables } from './tables.ts';

const CONNECTIONS = 10;
const CONNECT_MS = 5000;
/** A server that vanishes from the network closes no connection. The pool retires idle ones well before this. */
const SILENCE_MS = 30_000;
const PROBE_MS = 500;

/** The SQLSTATE classes that speak of the server and not of the statement: connection, login, resources, shutdown, I/O. */
const OUTAGE = /^(08|28|3D|53|57P|58|25006)/;

export interface Database {
  /** Names the database in a message, without the password. */
  readonly place: string;
  /** Fails at once during an outage. */
  assertUp(): void;
  run<Result>(work: (db: Queries) => Promise<Result>): Promise<Result>;
  transact<Result>(work: (db: Queries) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

/** Held until the transaction ends, among all gateways. The server ends the transaction of one that freezes. */
export async function lock(db: Queries, name: string, mode: 'exclusive' | 'shared' = 'exclusive'): Promise<void> {
  const take = mode === 'shared' ? 'pg_advisory_xact_lock_shared' : 'pg_advisory_xact_lock';
  await sql`select set_config('idle_in_transaction_session_timeout', '15s', true),
    ${sql.raw(take)}(hashtextextended(${`${SCHEMA} ${name}`}, 0))`.execute(db);
}

function createPool(url: string): pg.Pool {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    max: CONNECTIONS,
    connectionTimeoutMillis: CONNECT_MS,
    application_name: 'llm-gateway',
    types,
    stream() {
      const socket = new Socket();
      return socket.setTimeout(SILENCE_MS, () => socket.destroy(new Error('It has stopped answering')));
    },
  });
  // A lost connection also fails its query, and unheard these events would end the process.
  return pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
}

function placeOf(url: string): string {
  try {
    const { host, port, database } = new pg.Client(url);
    return `PostgreSQL at ${host}:${port}/${database}`;
  } catch {
    throw new GatewayError(
      'invalid_request',
      'The database address cannot be read. Percent-encode any special character in its password, and check the files it names.',
    );
  }
}

export function connect(url: string, log: Log): Database {
  const place = placeOf(url);
  const root = new Kysely<Tables>({ dialect: new PostgresDialect({ pool: createPool(url) }) });
  const db = root.withSchema(SCHEMA);
  // Waiting here and not in the pool keeps a long queue from looking like a failure to connect.
  const withConnection = pLimit(CONNECTIONS);
  let outage: GatewayError | undefined;
  /** Until then, a failure ends the start and is reported there. */
  let reached = false;

  function assertUp(): void {
    if (outage) throw outage;
  }

  function explain(cause: unknown): GatewayError {
    if (cause instanceof GatewayError) return cause;
    if (cause instanceof pg.DatabaseError && !OUTAGE.test(cause.code ?? '')) {
      return new GatewayError('internal', `${place} refused a query: ${cause.message}.`, { cause });
    }
    const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
    const error = new GatewayError('unavailable', `${place} is unavailable: ${reason}.`, { retryAfterMs: 2000, cause });
    if (reached && !outage) log('error', error.message);
    outage = error;
    return error;
  }

  function run<Result>(work: (db: Queries) => Promise<Result>): Promise<Result> {
    return withConnection(async () => {
      assertUp();
      const result = await work(db).catch((error) => Promise.reject(explain(error)));
      reached = true;
      return result;
    });
  }

  const stopProbing = repeat(PROBE_MS, log, async () => {
    if (!outage) return;
    const probe = await sql<{ standby: boolean }>`select pg_is_in_recovery() as standby`.execute(db).catch(() => {});
    if (!probe || probe.rows[0]?.standby) return;
    outage = undefined;
    log('info', `${place} is available again.`);
  });

  return {
    place,
    assertUp,
    run,
    transact: (work) => run((queries) => queries.transaction().execute(work)),
    close: () => stopProbing().then(() => root.destroy()),
  };
}
