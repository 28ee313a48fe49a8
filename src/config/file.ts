import { unwatchFile, watchFile } from 'node:fs';
import { readFile } from 'node:fs/promises';
import pLimit from 'p-limit';
import writeFileAtomic from 'write-file-atomic';
import { GatewayError, hasCode, messageOf } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import type { Environment, Log } from '../core/provider.ts';
import { editYaml, type SettingChange } from './edit.ts';
import { type ParseContext, type Parsed, parseSettings } from './parse.ts';
import type { Settings } from './schema.ts';

export interface Config {
  readonly file: string;
  /** The last good settings. The same object until they change. */
  current(): Settings;
  /** Only what the file says, without defaults or variables. */
  written(): JsonObject;
  /** Why the file as it stands is not in use. */
  problem(): string | undefined;
  /** Reads a text as this gateway would with these variables more, without applying it. */
  check(text: string, variables: Environment): Parsed;
  /** Writes and applies the changes, unless the result would be invalid. */
  edit(changes: readonly SettingChange[]): Promise<void>;
  close(): void;
}

export interface ConfigOptions extends Omit<ParseContext, 'name'> {
  readonly file: string;
  /** Whether the user named the file, so that its absence is a mistake. */
  readonly required: boolean;
  readonly log: Log;
  onChange(): void;
}

/** Polling sees through the renames and links that editors save with. */
const POLL_MS = 300;

export async function openConfig(options: ConfigOptions): Promise<Config> {
  const { file, log } = options;
  const check = (text: string, name = 'workspace.yaml'): Parsed => parseSettings(text, { ...options, name });
  const inTurn = pLimit(1);
  let text = await readText(file, options.required);
  let parsed = check(text, file);
  let problem: string | undefined;

  function adopt(nextText: string, next: Parsed): void {
    [text, parsed, problem] = [nextText, next, undefined];
    options.onChange();
  }

  async function reload(): Promise<void> {
    try {
      const saved = await readText(file, options.required);
      // Editors and shells empty a file before they write it, and the defaults have none of the user's guards.
      if (text.trim() && !saved.trim())
        throw new Error(`${file} is empty or gone. For the defaults, write {} in it or restart the gateway.`);
      if (saved !== text || problem) adopt(saved, check(saved, file));
    } catch (error) {
      problem = messageOf(error);
      log('error', `${problem} The last good settings stay in use.`);
      options.onChange();
    }
  }

  const onSave = (): Promise<void> => inTurn(reload);
  watchFile(file, { interval: POLL_MS, persistent: false }, onSave);

  return {
    file,
    current: () => parsed.settings,
    written: () => parsed.written,
    problem: () => problem,
    check: (text, variables) =>
      parseSettings(text, { ...options, name: 'workspace.yaml', env: { ...options.env, ...variables } }),
    edit: (changes) =>
      inTurn(async () => {
        await reload();
        if (problem) throw new GatewayError('conflict', `${problem} Mend the file first.`);
        const edited = editYaml(text, changes);
        const next = check(edited);
        await writeFileAtomic(file, edited, text ? {} : { mode: 0o600 });
        adopt(edited, next);
      }),
    close: () => unwatchFile(file, onSave),
  };
}

async function readText(file: string, required: boolean): Promise<string> {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
  } catch (error) {
    if (hasCode(error, 'ENOENT') && !required) return '';
    throw new GatewayError('invalid_request', `Cannot read ${file}: ${messageOf(error)}.`);
  }
}
