import type { JsonObject } from '../../core/json.ts';
import type { ModelInfo, QuotaReport } from '../../core/provider.ts';
import type { ChatRequest } from '../../core/request.ts';
import type { Account, Cli, Conversation, Driver, Server } from '../bridge.ts';
import { nearestEffort } from '../effort.ts';
import { requireVersion, signedOut } from '../failures.ts';
import type { Child } from '../process/child.ts';
import { connect, jsonLines, type Rpc } from '../process/rpc.ts';
import { createSpare } from '../spare.ts';
import { launchCodex, startThread, type ThreadOptions, vendorProvider } from './lockdown.ts';
import { proveLockDown } from './probe.ts';
import { quotaReport } from './quota.ts';
import { Thread } from './thread.ts';
import type { Model, RateLimits, ThreadEvent } from './wire.ts';

const OLDEST = '0.160.0';

function modelInfo({ slug, display_name, context_window, input_modalities }: Model): ModelInfo {
  const images = input_modalities?.includes('image');
  return { name: slug, display: display_name, contextTokens: context_window, tools: true, images, reasoning: true };
}

/** One `codex app-server`, with a thread for each conversation. */
class AppServer implements Server {
  private readonly rpc: Rpc;
  private readonly threads = new Map<string, Thread>();
  /** By model: which tools Codex offers depends on it. */
  private readonly proofs = new Map<string, Promise<void>>();
  private readonly spare = createSpare(
    (options: ThreadOptions) => startThread(this.cli, this.rpc, options),
    ({ thread }) => this.rpc.request('thread/unsubscribe', { threadId: thread.id }),
  );
  private provider: JsonObject = {};
  private lastQuota?: QuotaReport;

  constructor(
    private readonly cli: Cli,
    readonly child: Child,
    private readonly catalog: readonly Model[],
  ) {
    this.rpc = connect(cli.bridge.display, child, jsonLines, {
      notification: (method, params) => this.route(method, params),
      request: (method, params) => {
        const { threadId, callId } = params as { threadId: string; callId: string };
        return method === 'item/tool/call' ? this.threads.get(threadId)?.toolCall(callId) : undefined;
      },
    });
  }

  async initialize(): Promise<void> {
    const { userAgent } = await this.rpc.request<{ userAgent: string }>('initialize', {
      clientInfo: { name: 'adaptive-llm-gateway', version: '1' },
      capabilities: { experimentalApi: true },
    });
    this.rpc.notify('initialized');
    const version = /\/(\S+)/.exec(userAgent)?.[1] ?? '0';
    requireVersion(this.cli, version, OLDEST);
    this.provider = vendorProvider(this.cli, version);
    await this.plan();
  }

  ping(): Promise<unknown> {
    return this.rpc.request('thread/loaded/list');
  }

  async account(): Promise<Account> {
    const plan = await this.plan();
    const { cli, rpc, provider } = this;
    const { thread, instructionSources } = await startThread(cli, rpc, { tools: [], provider });
    await rpc.request('thread/unsubscribe', { threadId: thread.id });
    const warning = (file: string): string => `Codex adds ${file} to every conversation, and has no switch for that.`;
    return { plan, warnings: instructionSources.map(warning) };
  }

  async models(): Promise<readonly ModelInfo[]> {
    return this.catalog.filter(({ visibility }) => visibility === 'list').map(modelInfo);
  }

  async quota(): Promise<QuotaReport | undefined> {
    return quotaReport((await this.rpc.request<{ rateLimits: RateLimits }>('account/rateLimits/read')).rateLimits);
  }

  async open(request: ChatRequest, dropped: Set<string>): Promise<Conversation> {
    const { cli, rpc, threads, provider } = this;
    const { model } = request;
    await this.prove(model);
    const tools = request.tools.map(({ name, description = '', parameters }) => {
      return { type: 'function', name, description, inputSchema: parameters };
    });
    const threadId = (await this.spare.take({ model, tools, provider })).thread.id;
    const known = this.catalog.find(({ slug }) => slug === model);
    const levels = known?.supported_reasoning_levels?.map(({ effort }) => effort) ?? ['low', 'medium', 'high'];
    // Left open, it would be the level that the user chose in Codex, for a model that may have other levels.
    const effort = nearestEffort(request, levels, dropped) ?? known?.default_reasoning_level;
    const quota = (): QuotaReport | undefined => this.lastQuota;
    const thread = new Thread({ bridge: cli.bridge, rpc, threadId, effort, quota }, () => threads.delete(threadId));
    threads.set(threadId, thread);
    return thread;
  }

  restock(): void {
    this.spare.restock();
  }

  private prove(model: string): Promise<void> {
    const proof = this.proofs.get(model) ?? proveLockDown(this.cli, this.rpc, model);
    this.proofs.set(model, proof);
    return proof.catch((error) => {
      this.proofs.delete(model);
      throw error;
    });
  }

  private async plan(): Promise<string | undefined> {
    const { bridge, apiKey } = this.cli;
    if (apiKey) return undefined;
    const { account } = await this.rpc.request<{ account: { type: string; planType?: string } | null }>('account/read');
    if (!account) throw signedOut(bridge);
    if (account.type !== 'chatgpt') throw signedOut(bridge, 'would bill an API key, not a ChatGPT plan');
    return account.planType;
  }

  private route(method: string, params: unknown): void {
    const { threadId = '', rateLimits } = (params ?? {}) as { threadId?: string; rateLimits?: RateLimits };
    const report = rateLimits && quotaReport(rateLimits);
    if (report) {
      this.lastQuota = report;
      this.cli.reportQuota(report);
    }
    this.threads.get(threadId)?.event({ method, params } as ThreadEvent);
  }
}

export const codex: Driver = {
  // It never unloads a thread.
  conversationsPerProcess: 100,
  abilities: ['strictSchema'],
  reservedNames: /^(mcp(__|$)|exec_command$|shell_command$)/,
  async start(cli) {
    const { child, models } = await launchCodex(cli);
    const server = new AppServer(cli, child, models);
    await server.initialize();
    return server;
  },
};
