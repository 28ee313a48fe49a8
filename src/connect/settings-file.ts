import { constants } from 'node:fs';
import { access, mkdir, readFile, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { hasCode } from '../core/errors.ts';

export interface Contents {
  readonly exists: boolean;
  /** The byte-order mark, or nothing. */
  readonly mark: string;
  readonly text: string;
}

const MAX_BYTES = 256 << 10;

/** Refuses a file that could not be written back as it is. */
export async function readSettings(file: string): Promise<Contents> {
  try {
    if ((await stat(file)).size > MAX_BYTES) throw new Error('it is larger than 256 KB');
    await access(file, constants.W_OK);
    const whole = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(await readFile(file));
    // The YAML parser would take the rest of such a file for a comment.
    if (/\r(?!\n)/.test(whole)) throw new Error('a line ends in a carriage return alone');
    const mark = whole.startsWith('\uFEFF') ? '\uFEFF' : '';
    return { exists: true, mark, text: whole.slice(mark.length) };
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return { exists: false, mark: '', text: '' };
    if (hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA')) throw new Error('it is not UTF-8');
    throw hasCode(error, 'EACCES') || hasCode(error, 'EROFS') ? new Error('it is read-only') : error;
  }
}

/** Writes through a link, and keeps the file's owner and permissions. Without a text, the file is deleted. */
export async function writeSettings(file: string, { exists, mark }: Contents, text?: string): Promise<void> {
  if (text === undefined) return exists ? rm(await realpath(file)) : undefined;
  if (exists) return writeFileAtomic(file, mark + text);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, text, { mode: 0o600 });
}
