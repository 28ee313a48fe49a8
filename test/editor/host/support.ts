import * as vscode from 'vscode';
import { clientsOf, eventually } from '../../support/gateway.ts';
import { startUpstream } from '../../support/upstream.ts';
import { EXTENSION_ID } from './globals.ts';

export const command = (name: string) => vscode.commands.executeCommand(`llmGateway.${name}`);

async function copied(name: string) {
  await command(name);
  return vscode.env.clipboard.readText();
}

/** Gives the gateway in this host the provider `work` for the tests around it, and takes it away after them. */
export function withGateway() {
  const scene = {} as Awaited<ReturnType<typeof connect>>;
  before(async () => Object.assign(scene, await connect()));
  beforeEach(() => {
    scene.upstream.requests.length = 0;
  });
  after(async () => {
    await scene.set({ providers: undefined, defaultModel: undefined, clientModels: undefined, routing: undefined });
    await scene.upstream.close();
  });
  return scene;
}

async function connect() {
  await vscode.extensions.getExtension(EXTENSION_ID)!.activate();
  const url = new URL(await copied('copyAddress')).origin;
  const gateway = clientsOf(url, await copied('copyToken'));
  const upstream = await startUpstream();
  /** Settings by their dotted path. */
  const set = (values: object) =>
    gateway.json('PATCH', '/api/dashboard/settings', {
      changes: Object.entries(values).map(([path, value]) => ({ path: path.split('.'), value })),
    });
  await set({ 'providers.work': { kind: 'openai', baseUrl: `${upstream.url}/v1` }, defaultModel: 'work/large' });
  const lastCall = async () => (await gateway.json('GET', '/api/dashboard/calls?limit=1')).calls[0];
  return { ...gateway, url, upstream, set, lastCall };
}

export function gatewayModel(id: string) {
  return eventually(async () => (await vscode.lm.selectChatModels({ vendor: 'llm-gateway', id }))[0]);
}

export async function partsOf(response: Thenable<vscode.LanguageModelChatResponse>) {
  const parts: any[] = [];
  for await (const part of (await response).stream) parts.push(part);
  return parts;
}
