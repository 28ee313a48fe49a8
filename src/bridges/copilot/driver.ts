import { randomUUID } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { JsonObject } from '../../core/json.ts';
import type { ModelInfo, QuotaReport } from '../../core/provider.ts';
import { type ChatRequest, type Message, systemText } from '../../core/request.ts';
import type { Cli, Conversation, Driver, Server } from '../bridge.ts';
import { nearestEffort } from '../effort.ts';
import { requireTools, requireVersion, signedOut } from '../failures.ts';
import { connect, type Rpc } from '../process/rpc.ts';
import { requireModel } from '../refusals.ts';
import { createSpare } from '../spare.ts';
import { sessionLog } from './history.ts';
import { LOCK_DOWN, launchCopilot } from './lockdown.ts';
import { quotaReport } from './quota.ts';
import { createSession, type Session } from './session.ts';
import { type HookCall, headerFraming, type Model, type QuotaSnapshots, type SessionEvent } from './wire.ts';

const OLDEST = '1.0.60';
/** So large that Copilot never trims a history. The vendor refuses one that does not fit. */
const NO_LIMIT = 100_000_000;

interface Connection {
  readonly cli: Cli;
  readonly rpc: Rpc;
  readonly version: string;
  readonly sessions: Map<string, Session>;
  readonly models: readonly Model[];
}

type SessionOptions = JsonObject & { readonly tools: readonly { readonly name: string }[] };

interface OpenSession extends Conversation {
  readonly sessionId: string;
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

function sessionOptions({ cli, models }: Connection, request: ChatRequest, dropped: Set<string>): SessionOptions {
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

async function openSession(
  connection: Connection,
  options: SessionOptions,
  messages: readonly Message[] = [],
): Promise<OpenSession> {
  const { cli, rpc, version, sessions } = connection;
  const sessionId = randomUUID();
  // Nothing else keeps out the user's own hooks and MCP servers. The login belongs to the process, and is not lost.
  const configDir = join(cli.folder, 'config');
  const state = join(configDir, 'session-state', sessionId);
  const session = createSession(cli, rpc, sessionId);
  sessions.set(sessionId, session);

  async function discard(): Promise<void> {
    sessions.delete(sessionId);
    await Promise.allSettled(['session.abort', 'session.destroy'].map((method) => rpc.request(method, { sessionId })));
    await rm(state, { recursive: true, force: true, maxRetries: 3 });
  }
  const close = (): void => void discard().catch(() => {});

  try {
    const history = sessionLog(sessionId, version, messages);
    await mkdir(history ? state : configDir, { recursive: true });
    if (history) await writeFile(join(state, 'events.jsonl'), history);
    await rpc.request(history ? 'session.resume' : 'session.create', { sessionId, configDir, ...options });
    await rpc.request('session.tools.initializeAndValidate', { sessionId });
    const { tools } = await rpc.request<{ tools: { name: string }[] }>('session.tools.getCurrentMetadata', {
      sessionId,
    });
    const offered = tools.map(({ name }) => name);
    requireTools(cli.bridge, offered, options.tools);
    return { sessionId, generate: session.generate, close };
  } catch (error) {
    close();
    throw error;
  }
}

/** `account.getQuota` keeps giving the figures that it first read, also after a restart. Only a session gets new ones. */
async function readQuota(connection: Connection): Promise<QuotaReport> {
  const { cli, rpc } = connection;
  const { sessionId, close } = await openSession(connection, {
    ...LOCK_DOWN,
    workingDirectory: cli.workingDirectory,
    tools: [],
  });
  try {
    await rpc.request('session.gitHubAuth.refreshCopilotUser', { sessionId });
    const { snapshots, planTier } = await rpc.request<{ snapshots: QuotaSnapshots; planTier?: string }>(
      'session.quota.get',
      { sessionId },
    );
    return { ...quotaReport(snapshots), plan: planTier };
  } finally {
    close();
  }
}

async function start(cli: Cli): Promise<Server> {
  const { bridge, baseUrl } = cli;
  const child = launchCopilot(cli);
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
  requireVersion(cli, version, OLDEST);
  if (!baseUrl && !(await rpc.request<{ isAuthenticated: boolean }>('auth.getStatus')).isAuthenticated) {
    throw signedOut(bridge);
  }
  const listed = await rpc.request<{ models: Model[] }>(baseUrl ? 'models.getBuiltInCatalog' : 'models.list');
  // Copilot's own router goes last, so that whoever takes the first model gets a real one.
  const models = listed.models
    .filter(({ policy }) => policy?.state !== 'disabled')
    .sort((a, b) => Number(a.id === 'auto') - Number(b.id === 'auto'));
  const connection = { cli, rpc, version, sessions, models };
  const spare = createSpare(
    (options: SessionOptions) => openSession(connection, options),
    (session) => session.close(),
  );
  return {
    child,
    ping: () => rpc.request('ping'),
    account: async () => ({}),
    models: async () => models.map(modelInfo),
    quota: baseUrl ? undefined : () => readQuota(connection),
    restock: spare.restock,
    async open(request, dropped) {
      // Copilot would answer with another model, and not say so.
      if (!baseUrl) requireModel(bridge, request.model, models.map(modelInfo));
      const options = sessionOptions(connection, request, dropped);
      const hasHistory = request.messages.some(({ role }) => role === 'assistant');
      return hasHistory ? openSession(connection, options, request.messages) : spare.take(options);
    },
  };
}

export const copilot: Driver = { conversationsPerProcess: 200, abilities: ['schema', 'parallelToolCalls'], start };
