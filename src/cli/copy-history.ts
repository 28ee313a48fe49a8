import { existsSync } from 'node:fs';
import { dataDirOf } from '../host/data-dir.ts';
import { type Flags, optionsOf } from './gateway.ts';

export async function copyHistory(flags: Flags): Promise<void> {
  const databaseUrl = process.env.DATABASE_URL?.trim();
  if (!databaseUrl) throw new Error('Set DATABASE_URL to the PostgreSQL to copy into.');
  const dataDir = dataDirOf(optionsOf(flags));
  if (!existsSync(dataDir)) throw new Error(`There is no data folder at ${dataDir}.`);
  const { copyToPostgres } = await import('../store/postgres/copy.ts');
  const { calls, entries } = await copyToPostgres({ dataDir, databaseUrl });
  console.log(`Copied ${calls} calls and ${entries} entries of state. The local copy stays.`);
}
