import { randomUUID } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { GatewayError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import type { ModelInfo, QuotaReport } from '../../core/provider.ts';
import { type ChatRequest, systemText } from '../../core/request.ts';
import type { Cli, Conversation, Driver, Server } from '../bridge.ts';
import { nearestEffort } from '../effort.ts';
import { requireTools, requireVersion, signedOut } from '../failures.ts';
import { connect, type Rpc } from '../process/rpc.ts';
import { sessionLog } from './history.ts';
import { createSession, type Session } from './session.ts';
import { type HookCall, headerFraming, type Model, type QuotaSnapshot, type SessionEvent } from './wire.ts';

const OLDEST = '1.0.60';
/** So large that Copilot never trims a history. The vendor refuses one that does not fit. */
const NO_LIMIT = 100_000_000;

const LOCK_DOWN = {
  availableTools: ['custom:*'],
  requestPermission: true,
  hooks: true,
  largeOutput: { enabled: false },
  infiniteSessions: { enabled: false },
  memory: { enabled: false },
  toolSearch: { enabled: false },
  enableConfigDiscovery: false,
  enableFileHooks: false,
  enableSkills: false,
  enableSessionStore: false,
  enableHostGitOperations: false,
  skipEmbeddingRetrieval: true,
  skipCustomInstructions: true,
  customAgentsLocalOnly: true,
  disabledMcpServers: ['github-mcp-server'],
  remoteSession: 'off',
};

interface Connection {
  readonly cli: Cli;
  readonly rpc: Rpc;
  readonly version: string;
  readonly sessions: Map<string, Session>;
  readonly models: readonly Model[];
}

function modelInfo({ id, name, capabilities }: Model): ModelInfo {
  return {
    name: id,
    display: name,
    tools: true,
    images: capabilities?.supports?.vision,
    reasoning: capabilities?.supports?.reasoningEffort,
    contextTokens: capabilities?.limits?.max_prompt_tokens,
    maxOutputTokens: capabilities?.limits?.max_output_tokens,
  };
}

function quotaReport(snapshots: Record<string, QuotaSnapshot>): QuotaReport {
  // Completions in the editor have a quota of their own, which no call here draws on.
  const limited = Object.entries(snapshots).filter(
    ([name, each]) => name !== 'completions' && !each.isUnlimitedEntitlement && each.entitlementRequests > 0,
  );
  return {
    chargesPastLimit: limited.some(([, each]) => each.overageAllowedWithExhaustedQuota),
    windows: limited.map(([name, { remainingPercentage, resetDate }]) => ({
      name: `month (${name.replaceAll('_', ' ')})`,
      used: Math.min(1, 1 - remainingPercentage / 100),
      resetsAt: resetDate ? Date.parse(resetDate) : undefined,
    })),
  };
}

function sessionOptions({ cli, models }: Connection, request: ChatRequest, dropped: Set<string>): JsonObject {
  const { baseUrl, apiKey, workingDirectory } = cli;
  const efforts = models.find(({ id }) => id === request.model)?.supportedReasoningEfforts;
  return {
    ...LOCK_DOWN,
    workingDirectory,
    streaming: true,
    model: request.model,
    provider: baseUrl && { type: 'openai', baseUrl, apiKey },
    modelCapabilities: {
      limits: { max_prompt_tokens: NO_LIMIT, max_context_window_tokens: NO_LIMIT },
      ...(baseUrl && { supports: { vision: true } }),
    },
    reasoningEffort: nearestEffort(request, efforts ?? (baseUrl ? ['low', 'medium', 'high'] : []), dropped),
    allowMultipleToolCalls: request.parallelToolCalls,
    systemMessage: { mode: 'replace', content: systemText(request) },
    tools: request.tools.map(({ name, description = '', parameters }) => ({
      name,
      description,
      parameters,
      skipPermission: true,
      overridesBuiltInTool: true,
      isTerminal: true,
      defer: 'never',
    })),
  };
}

async function open(connection: Connection, request: ChatRequest, dropped: Set<string>): Promise<Conversation> {
  const { cli, rpc, version, sessions, models } = connection;
  // Copilot would answer with another model, and not say so.
  if (!cli.baseUrl && !models.some(({ id }) => id === request.model)) {
    const offer = models.map(({ id }) => id).join(', ');
    throw new GatewayError('not_found', `Your Copilot plan has no model "${request.model}". It has: ${offer}.`);
  }
  const sessionId = randomUUID();
  // Nothing else keeps out the user's own hooks and MCP servers. The login belongs to the process, and is not lost.
  const configDir = join(cli.folder, 'config');
  const state = join(configDir, 'session-state', sessionId);
  const session = createSession(cli.bridge, rpc, sessionId);
  sessions.set(sessionId, session);

  async function discard(): Promise<void> {
    sessions.delete(sessionId);
    await Promise.allSettled(['session.abort', 'session.destroy'].map((method) => rpc.request(method, { sessionId })));
    await rm(state, { recursive: true, force: true, maxRetries: 3 });
  }
  const close = (): void => void discard().catch(() => {});

  try {
    const history = sessionLog(sessionId, version, request.messages);
    await mkdir(history ? state : configDir, { recursive: true });
    if (history) await writeFile(join(state, 'events.jsonl'), history);
    const options = { sessionId, configDir, ...sessionOptions(connection, request, dropped) };
    await rpc.request(history ? 'session.resume' : 'session.create', options);
    await rpc.request('session.tools.initializeAndValidate', { sessionId });
    const { tools } = await rpc.request<{ tools: { name: string }[] }>('session.tools.getCurrentMetadata', {
      sessionId,
    });
    const offered = tools.map(({ name }) => name);
    requireTools(cli.bridge, offered, request.tools);
    return { generate: session.generate, close };
  } catch (error) {
    close();
    throw error;
  }
}

async function start(cli: Cli): Promise<Server> {
  const { bridge, baseUrl, apiKey } = cli;
  const env = baseUrl
    ? { COPILOT_OFFLINE: 'true', COPILOT_PROVIDER_BASE_URL: baseUrl, COPILOT_MODEL: 'set-by-each-session' }
    : apiKey
      ? { COPILOT_GITHUB_TOKEN: apiKey }
      : {};
  const child = cli.launch(['--headless', '--stdio', '--no-auto-update', '--log-level', 'none'], env);
  const sessions = new Map<string, Session>();
  const rpc = connect(bridge.display, child, headerFraming, {
    notification(method, params) {
      if (method !== 'session.event') return;
      const { sessionId, event } = params as { sessionId: string; event: SessionEvent };
      sessions.get(sessionId)?.event(event);
    },
    request(method, params) {
      const call = params as HookCall;
      return method === 'hooks.invoke' ? sessions.get(call.sessionId)?.hook(call) : undefined;
    },
  });

  const { version } = await rpc.request<{ version: string }>('connect');
  requireVersion(bridge, version, OLDEST);
  if (!baseUrl && !(await rpc.request<{ isAuthenticated: boolean }>('auth.getStatus')).isAuthenticated) {
    throw signedOut(bridge);
  }
  const listed = await rpc.request<{ models: Model[] }>(baseUrl ? 'models.getBuiltInCatalog' : 'models.list');
  // Copilot's own router goes last, so that whoever takes the first model gets a real one.
  const models = listed.models
    .filter(({ policy }) => policy?.state !== 'disabled')
    .sort((a, b) => Number(a.id === 'auto') - Number(b.id === 'auto'));
  return {
    child,
    version,
    ping: () => rpc.request('ping'),
    account: async () => ({}),
    models: async () => models.map(modelInfo),
    async quota() {
      if (baseUrl) return undefined;
      const reply = await rpc.request<{ quotaSnapshots: Record<string, QuotaSnapshot> }>('account.getQuota');
      return quotaReport(reply.quotaSnapshots);
    },
    open: (request, dropped) => open({ cli, rpc, version, sessions, models }, request, dropped),
  };
}

export const copilot: Driver = { conversationsPerProcess: 200, abilities: ['schema', 'parallelToolCalls'], start };
