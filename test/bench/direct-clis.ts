/** The fewest messages that get an answer from each warm, locked-down CLI, with no gateway in between. */
import { on } from 'node:events';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { Cli } from '../../src/bridges/bridge.ts';
import { gate, launchClaude } from '../../src/bridges/claude/lockdown.ts';
import { controlFraming } from '../../src/bridges/claude/wire.ts';
import { launchCodex, startThread, vendorProvider } from '../../src/bridges/codex/lockdown.ts';
import { LOCK_DOWN, launchCopilot } from '../../src/bridges/copilot/lockdown.ts';
import { headerFraming } from '../../src/bridges/copilot/wire.ts';
import { type Child, launch } from '../../src/bridges/process/child.ts';
import { connect, type Framing, jsonLines } from '../../src/bridges/process/rpc.ts';
import { BRIDGES } from '../../src/bridges/table.ts';
import { bridgeEntries, type Kind, MODELS } from '../real/support/bridges.ts';
import { program, sealedEnv } from '../real/support/programs.ts';

export const TOKEN = 'First-token';

export async function timeToToken(output: Readable, start = performance.now()) {
  for await (const [chunk] of on(output, 'data', { close: ['end'] })) {
    if (chunk.includes(TOKEN)) return performance.now() - start;
  }
  throw new Error('The CLI ended without an answer.');
}

const talkTo = (child: Child, framing: Framing) =>
  connect('CLI', child, framing, { notification() {}, request: () => ({}) });

async function claude(cli: Cli, model: string) {
  async function spare() {
    const child = launchClaude(cli);
    const rpc = talkTo(child, controlFraming);
    await rpc.request('apply_flag_settings', { settings: { env: gate('open') } });
    return { child, rpc };
  }
  let { child, rpc } = await spare();
  return {
    stop: () => child.stop(),
    async ask(content: string) {
      const token = timeToToken(child.stdout);
      await Promise.all([rpc.request('initialize', { systemPrompt: [''] }), rpc.request('set_model', { model })]);
      rpc.notify('user', { message: { role: 'user', content }, parent_tool_use_id: null, client_composed: true });
      const time = await token;
      child.stop();
      ({ child, rpc } = await spare());
      return time;
    },
  };
}

async function codex(cli: Cli, model: string) {
  const { child } = await launchCodex(cli);
  const rpc = talkTo(child, jsonLines);
  await rpc.request('initialize', {
    clientInfo: { name: 'benchmark', version: '1' },
    capabilities: { experimentalApi: true },
  });
  rpc.notify('initialized');
  const config = await rpc.request('config/read');
  const knowingConfig = {
    ...rpc,
    request: (method: string, params?: object): any =>
      method === 'config/read' ? config : rpc.request(method, params),
  };
  return {
    stop: () => child.stop(),
    async ask(text: string) {
      const token = timeToToken(child.stdout);
      const { thread } = await startThread(cli, knowingConfig, {
        model,
        tools: [],
        provider: vendorProvider(cli, '1'),
      });
      await rpc.request('turn/start', { threadId: thread.id, input: [{ type: 'text', text }] });
      return token;
    },
  };
}

async function copilot(cli: Cli, model: string) {
  const child = launchCopilot(cli);
  const rpc = talkTo(child, headerFraming);
  await rpc.request('connect');
  const options = { ...LOCK_DOWN, hooks: false, model, streaming: true, configDir: join(cli.folder, 'direct') };
  const provider = { type: 'openai', baseUrl: cli.baseUrl };
  return {
    stop: () => child.stop(),
    async ask(prompt: string) {
      const token = timeToToken(child.stdout);
      const systemMessage = { mode: 'replace', content: '' };
      const { sessionId } = await rpc.request<any>('session.create', { ...options, provider, systemMessage });
      await rpc.request('session.send', { sessionId, prompt });
      return token;
    },
  };
}

export function driveDirectly(kind: Kind, url: string, home: string) {
  const bridge = BRIDGES.find((each) => each.kind === kind)!;
  const file = program(kind);
  const cli: Cli = {
    ...bridgeEntries(url)[kind],
    bridge,
    folder: home,
    workingDirectory: home,
    program: { path: file, file, args: [] },
    env: sealedEnv(home),
    launch: (args, env) => launch(bridge, cli.program, args, { cwd: home, env: { ...cli.env, ...env } }),
    reportVersion() {},
    reportQuota() {},
  };
  return { claude, codex, copilot }[kind](cli, MODELS[kind].split('/')[1]!);
}
