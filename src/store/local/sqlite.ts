import { type Compilable, DummyDriver, Kysely, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from 'kysely';
import type { Database, SqlJsStatic, SqlValue } from 'sql.js';
import type { CallTables } from '../call-table.ts';

/** Where a frame is in the log. */
export interface Extent {
  offset: number;
  length: number;
}

export interface IndexTables {
  calls: CallTables['calls'] & Extent;
}

/** Only writes SQL. */
export const queries = new Kysely<IndexTables>({
  dialect: {
    createAdapter: () => new SqliteAdapter(),
    createDriver: () => new DummyDriver(),
    createIntrospector: (db) => new SqliteIntrospector(db),
    createQueryCompiler: () => new SqliteQueryCompiler(),
  },
});

let engine: Promise<SqlJsStatic> | undefined;

export async function openDatabase(image?: Uint8Array): Promise<Database> {
  engine ??= import('sql.js/dist/sql-wasm-inline.js').then(({ default: initialise }) => initialise());
  const database = new (await engine).Database(image);
  database.run('pragma journal_mode = off');
  return database;
}

export function select<Row>(database: Database, query: Compilable<Row>): Row[] {
  const { sql, parameters } = query.compile();
  const statement = database.prepare(sql, parameters as SqlValue[]);
  try {
    const rows: Row[] = [];
    while (statement.step()) rows.push(statement.getAsObject() as Row);
    return rows;
  } finally {
    statement.free();
  }
}
