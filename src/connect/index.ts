/** Connecting and disconnecting, each as a plan that changes nothing until it is applied. */
import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { GatewayError, messageOf } from '../core/errors.ts';
import type { GatewayClient, GatewayOptions } from '../host/contract.ts';
import { dataDirOf } from '../host/data-dir.ts';
import type { ClientView, ModelsView } from '../server/api.ts';
import { accountName } from '../server/tokens.ts';
import { type Access, CLIENTS, type Client, clientNamed, OTHER, type SettingsFile } from './clients.ts';
import { stdioCommand, writeLauncher } from './installation.ts';
import { limitsFor } from './limits.ts';
import { merge, type Step, unmerge } from './merge.ts';
import { pathText, renamed } from './path.ts';
import { type Connection, connectedNames, readConnection, saveConnection } from './records.ts';
import { type Contents, readSettings, writeSettings } from './settings-file.ts';

export { CLIENTS, type Client, clientNamed, connectedNames, OTHER };

type Api = Pick<GatewayClient, 'json'>;

export interface Plan<Result> {
  /** The texts may hold the user's keys. */
  readonly change?: { readonly file: string; readonly before: string; readonly after: string };
  /** The same in words, with no value of the user's but a choice of model or provider. */
  readonly lines: readonly string[];
  /** Reads the file anew, so that nothing written since the preview is lost. */
  apply(): Promise<Result>;
}

/** The client's file cannot be changed safely. Its values can still be entered by hand. */
export class Unwritable extends Error {}

interface Edit {
  readonly file: string;
  readonly contents: Contents;
  /** Left out: the file is deleted. */
  readonly text?: string;
}

const CLIENTS_PATH = '/api/dashboard/clients';
const TOKEN_TO_BE = '<a new token>';

export interface Listed extends Client {
  readonly state?: 'connected' | 'found';
}

export async function listClients(options: GatewayOptions): Promise<Listed[]> {
  const connected = await connectedNames(dataDirOf(options));
  const names = new Set([...CLIENTS.map(({ name }) => name), ...connected]);
  return [...names].map(clientNamed).map((client) => {
    const found = client.file && existsSync(dirname(client.file.path(options.env)));
    return { ...client, state: connected.includes(client.name) ? 'connected' : found ? 'found' : undefined };
  });
}

/** Why another client cannot have this name. */
export function nameProblem(name: string): string | undefined {
  if (CLIENTS.some((client) => client.name === name)) return `"${name}" is taken. Choose another name.`;
  return accountName.safeParse(name).error?.issues[0]?.message;
}

/** `url` is where clients will find the gateway. Applying gives the values that have to be entered by hand. */
export async function planConnect(
  client: Client,
  gateway: Api,
  url: string,
  options: GatewayOptions,
): Promise<Plan<Record<string, string>>> {
  const { name, file } = client;
  const dataDir = dataDirOf(options);
  const limits = limitsFor(name, await gateway.json<ModelsView>('GET', '/api/dashboard/models'));
  const { clients } = await gateway.json<{ clients: ClientView[] }>('GET', CLIENTS_PATH);
  const accessWith = (token: string): Access => ({ ...limits, url, token, stdio: stdioCommand(options) });
  const editWith = async (token: string): Promise<ConnectEdit | undefined> =>
    file && connectEdit(file, file.path(options.env), accessWith(token), await readConnection(dataDir, name));

  const preview = await editWith(TOKEN_TO_BE);
  const replaces = clients.some((each) => each.name === name);
  return {
    change: preview && changeOf(preview),
    lines: [
      ...(preview?.written.steps.flatMap(stepLines) ?? []),
      ...(preview?.written.marker ? [`Add the empty file ${preview.written.marker}`] : []),
      `Make a token named ${name}${replaces ? ', and revoke the one of that name' : ''}`,
    ],
    async apply() {
      // A file that has gone bad since the preview must not cost the client its token.
      await editWith(TOKEN_TO_BE);
      const earlier = await readConnection(dataDir, name);
      const { token } = await gateway.json<{ token: string }>('POST', CLIENTS_PATH, { name });
      try {
        const edit = await editWith(token);
        await saveConnection(dataDir, name, { token, written: edit?.written });
        if (client.stdio) await writeLauncher(dataDir);
        if (edit) await write(edit);
        if (edit?.written.marker) await writeFile(edit.written.marker, '');
      } catch (error) {
        await saveConnection(dataDir, name, earlier);
        await revokeToken(gateway, name);
        throw error;
      }
      return client.values?.(accessWith(token)) ?? {};
    },
  };
}

/** The file is restored before `revoke` is called, since that needs a gateway that starts. */
export async function planDisconnect(
  { name, file }: Client,
  revoke: (name: string) => Promise<boolean>,
  options: GatewayOptions,
): Promise<Plan<void>> {
  const dataDir = dataDirOf(options);
  const connection = await readConnection(dataDir, name);
  const editNow = async (): Promise<DisconnectEdit | undefined> =>
    file && connection && disconnectEdit(file, connection);
  const preview = await editNow();
  return {
    change: preview && changeOf(preview),
    lines: [...(preview?.lines ?? []), `Revoke the token named ${name}`],
    async apply() {
      const edit = await editNow();
      if (edit) await write(edit);
      if (connection?.written?.marker) await rm(connection.written.marker, { force: true });
      const revoked = await revoke(name);
      if (!revoked && !connection) throw new GatewayError('not_found', `No client named "${name}" is connected.`);
      await saveConnection(dataDir, name, undefined);
    },
  };
}

export async function revokeToken(gateway: Api, name: string): Promise<boolean> {
  const { revoked } = await gateway.json<{ revoked: number }>('DELETE', `${CLIENTS_PATH}/${encodeURIComponent(name)}`);
  return revoked > 0;
}

type ConnectEdit = Edit & { readonly written: NonNullable<Connection['written']> };
type DisconnectEdit = Edit & { readonly lines: readonly string[] };

/** Connecting again starts from the file as an undo would leave it, so that one undo always leads back. */
function connectEdit(
  { format, settings, hides, marker }: SettingsFile,
  file: string,
  access: Access,
  { token = '', written: earlier }: Partial<Connection> = {},
): Promise<ConnectEdit> {
  const beside = (name: string): string => join(dirname(file), name);
  return untouched(file, async () => {
    if (earlier && earlier.file !== file)
      throw new Error(`the client is connected in ${earlier.file}; undo that first`);
    const contents = await readSettings(file);
    if (hides && !contents.exists && existsSync(beside(hides)))
      throw new Error(`the client would stop reading its ${hides}`);
    const original = earlier ? unmerge(format, contents.text, earlier, token).text : contents.text;
    const { text, ...receipt } = merge(format, original, settings(access));
    const created = !contents.exists || Boolean(earlier?.created);
    const missing = marker && !existsSync(beside(marker)) ? beside(marker) : undefined;
    return { file, contents, text, written: { ...receipt, file, created, marker: earlier?.marker ?? missing } };
  });
}

async function disconnectEdit(
  { format }: SettingsFile,
  { token, written }: Connection,
): Promise<DisconnectEdit | undefined> {
  if (!written) return undefined;
  const { file, created, steps } = written;
  return untouched(file, async () => {
    const contents = await readSettings(file);
    const { text, kept } = unmerge(format, contents.text, written, token);
    const lines = steps.flatMap((step) => (step.kind === 'required' ? [] : undoLine(step, kept.includes(step))));
    return { file, contents, text: !contents.exists || (created && !text) ? undefined : text, lines };
  });
}

async function untouched<Result>(file: string, task: () => Promise<Result>): Promise<Result> {
  try {
    return await task();
  } catch (error) {
    throw new Unwritable(`${file} was not changed: ${messageOf(error)}.`);
  }
}

function write({ file, contents, text }: Edit): Promise<void> {
  return untouched(file, () => writeSettings(file, contents, text));
}

function changeOf({ file, contents, text = '' }: Edit): Plan<unknown>['change'] {
  return { file, before: contents.text, after: text };
}

function stepLines({ path, value, kind, depth, earlier, aside }: Step): string[] {
  const replaced = kind === 'choice' && depth === path.length && earlier ? `, in place of ${earlier.trim()}` : '';
  return [
    ...(aside ? [`Keep your ${pathText(path)} as ${aside}`] : []),
    ...(value === undefined ? [] : [`Set ${pathText(path)} to ${JSON.stringify(value, null, 2)}${replaced}`]),
  ];
}

function undoLine({ path, kind, depth, earlier, aside }: Step, kept: boolean): string {
  const left = aside ? `, and your earlier one as ${pathText(renamed(path, aside))}` : '';
  if (kept) return `Keep ${pathText(path)}, which you have changed since${left}`;
  return `${aside || (kind === 'choice' && depth === path.length && earlier) ? 'Restore' : 'Remove'} ${pathText(path)}`;
}
