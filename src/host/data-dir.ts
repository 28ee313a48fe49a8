import { readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import writeFileAtomic from 'write-file-atomic';
import { newToken } from '../server/tokens.ts';
import { unlessMissing } from '../store/files.ts';
import type { GatewayOptions } from './contract.ts';

export function dataDirOf({ dataDir, env }: Pick<GatewayOptions, 'dataDir' | 'env'>): string {
  return resolve(dataDir || env.LLM_GATEWAY_DATA_DIR || envPaths('adaptive-llm-gateway', { suffix: '' }).data);
}

export function configFileOf(options: GatewayOptions): string {
  return resolve(options.configFile ?? join(dataDirOf(options), 'workspace.yaml'));
}

/** While this file exists, no process takes the gateway over. */
export function stopMarkerOf(options: GatewayOptions): string {
  return join(dataDirOf(options), 'stopped');
}

export function clearStop(options: GatewayOptions): Promise<void> {
  return rm(stopMarkerOf(options), { force: true });
}

export function readIfPresent(file: string): Promise<string | undefined> {
  return unlessMissing(readFile(file, 'utf8'));
}

/** The owner's token, made on first start. Only the process that holds the data folder may call this. */
export async function ownerToken(options: GatewayOptions): Promise<string> {
  const file = join(dataDirOf(options), 'token');
  const given =
    options.env.GATEWAY_TOKEN?.trim() ||
    options.env.DASHBOARD_AUTH_TOKEN?.trim() ||
    (await readIfPresent(file))?.trim();
  if (given) return given;
  const token = newToken();
  await writeFileAtomic(file, `${token}\n`, { mode: 0o600 });
  return token;
}
