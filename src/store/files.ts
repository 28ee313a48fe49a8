import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { GatewayError, hasCode, messageOf } from '../core/errors.ts';

/** Every file has it in its name, where no damage to the content can reach it. */
const FORMAT = 1;
const VERSIONED_NAME = /^(?<stem>.+)\.v(?<format>\d+)\.(?<ending>.+)$/;
const UNFINISHED = '.tmp';

export const OWNER_ONLY = 0o600;

export function storedFile(folder: string, stem: string, ending: string): string {
  return join(folder, `${stem}.v${FORMAT}.${ending}`);
}

export async function unlessMissing<Result>(reading: Promise<Result>): Promise<Result | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw error;
  }
}

export function readIfPresent(file: string): Promise<Buffer | undefined> {
  return unlessMissing(readFile(file));
}

/** The stems of the files with this ending. Fails if a later version has written to the folder. */
export async function listStored(folder: string, ending: string): Promise<string[]> {
  const names = (await unlessMissing(readdir(folder))) ?? [];
  return names.flatMap((name) => {
    const file = VERSIONED_NAME.exec(name)?.groups;
    if (Number(file?.format) > FORMAT) throw newerFormat(folder, Number(file?.format), FORMAT);
    return file?.ending === ending && file.stem ? [file.stem] : [];
  });
}

export function newerFormat(place: string, found: number, known: number): GatewayError {
  return new GatewayError(
    'incompatible',
    `The store in ${place} has format ${found}, and this version of the gateway reads up to ${known}. ` +
      'Nothing was changed. Update the gateway.',
  );
}

export async function makeFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
}

/** Also clears away what a crash left half-written, which may hold text that is later deleted. */
export async function prepareFolder(folder: string): Promise<void> {
  await makeFolder(folder);
  for (const name of await readdir(folder)) if (name.endsWith(UNFINISHED)) await rm(join(folder, name));
}

/** Leaves either the old content or the new, whatever happens. */
export async function replaceFile(file: string, content: string | Uint8Array): Promise<void> {
  const draft = file + UNFINISHED;
  try {
    await writeFile(draft, content, { mode: OWNER_ONLY, flush: true });
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true });
    throw writeFailure(file, error);
  }
}

export function writeFailure(place: string, cause: unknown): GatewayError {
  const full = hasCode(cause, 'ENOSPC') || hasCode(cause, 'EDQUOT');
  const reason = full ? 'the disk is full. Free some space' : messageOf(cause);
  return new GatewayError('unavailable', `The gateway cannot write to ${place}: ${reason}.`, { cause });
}

/** Once a store is closed, another process may own its files. */
export function storeClosed(): GatewayError {
  return new GatewayError('unavailable', 'The gateway is stopping, and its store is closed.');
}
