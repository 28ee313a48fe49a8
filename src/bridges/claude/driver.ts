import { type ChatRequest, systemText } from '../../core/request.ts';
import type { Account, BridgeModel, Cli, Driver, Server } from '../bridge.ts';
import { nearestEffort } from '../effort.ts';
import { requireVersion, signedOut } from '../failures.ts';
import { connect, type Rpc } from '../process/rpc.ts';
import { LONGEST_WAIT_MS, launchClaude, setVariables, TOOL_SERVER } from './lockdown.ts';
import { usageReport } from './quota.ts';
import { HOOKS, Session } from './session.ts';
import {
  type ControlRequest,
  controlFraming,
  type Initialized,
  type Model,
  type Output,
  type PlanUsage,
} from './wire.ts';

const OLDEST = '2.1.300';
const ACCOUNT_PATIENCE_MS = 60_000;
const ALL_EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];

function requirePlan({ bridge, apiKey }: Cli, account: Initialized['account']): void {
  if (apiKey) return;
  const { apiKeySource = 'none', apiProvider = 'firstParty', subscriptionType, tokenSource } = account;
  if (apiKeySource !== 'none' || apiProvider !== 'firstParty') {
    throw signedOut(bridge, 'would bill an API key or a cloud account, not a Claude plan');
  }
  if (!subscriptionType && tokenSource !== 'CLAUDE_CODE_OAUTH_TOKEN') throw signedOut(bridge);
}

function modelInfo({ value, resolvedModel, displayName }: Model): BridgeModel {
  return { name: value, aliasOf: resolvedModel, display: displayName, tools: true, images: true, reasoning: true };
}

/** The system prompt can be set only once, which is why a process serves one conversation. */
async function setUp(cli: Cli, rpc: Rpc, request: ChatRequest, dropped: Set<string>): Promise<string> {
  const [{ account, models }, chosen] = await Promise.all([
    rpc.request<Initialized>('initialize', {
      systemPrompt: [systemText(request)],
      hooks: Object.fromEntries(HOOKS.map((hook) => [hook, [{ hookCallbackIds: [hook], timeout: 3600 }]])),
      sdkMcpServers: request.tools.length ? [TOOL_SERVER] : [],
      sdkMcpServerConfigs: { [TOOL_SERVER]: { timeout: LONGEST_WAIT_MS } },
    }),
    rpc.request<{ model?: string } | undefined>('set_model', { model: request.model }),
  ]);
  requirePlan(cli, account);
  const known = models.find(({ value }) => value === request.model);
  const effort = nearestEffort(request, known ? (known.supportedEffortLevels ?? []) : ALL_EFFORTS, dropped);
  const format = request.format?.type === 'schema' && { type: 'json_schema', schema: request.format.schema };
  const env = {
    ...(effort && { CLAUDE_CODE_EFFORT_LEVEL: effort }),
    ...(format && { CLAUDE_CODE_EXTRA_BODY: JSON.stringify({ output_config: { format } }) }),
  };
  if (effort || format) await setVariables(cli, rpc, env);
  return chosen?.model ?? request.model;
}

/** Asking for the account uses a process up, so it gets one of its own and the spare stays. */
async function readAccount(cli: Cli): Promise<Account> {
  const child = launchClaude(cli);
  const deadline = setTimeout(() => child.stop(), ACCOUNT_PATIENCE_MS);
  const rpc = connect(cli.bridge.display, child, controlFraming, { notification() {}, request: () => undefined });
  const { account } = await rpc.request<Initialized>('initialize').finally(() => {
    clearTimeout(deadline);
    child.stop();
  });
  requirePlan(cli, account);
  const email = "Claude Code adds your account's email address to each conversation that it sends to Anthropic.";
  return { plan: account.subscriptionType, warnings: account.email ? [email] : [] };
}

async function start(cli: Cli): Promise<Server> {
  const child = launchClaude(cli);
  let session: Session | undefined;
  const rpc = connect(cli.bridge.display, child, controlFraming, {
    notification: (_, frame) => session?.output(frame as Output),
    request: (_, request) => session?.control(request as ControlRequest),
  });
  const ping = (): Promise<{ version: string }> => rpc.request('get_binary_version');
  const { version } = await ping();
  requireVersion(cli, version, OLDEST);
  return {
    child,
    ping,
    account: () => readAccount(cli),
    async models() {
      const { models } = await rpc.request<Pick<Initialized, 'models'>>('list_models');
      // `default` would hide the gateway's own model of that name.
      return models.filter(({ value }) => value !== 'default').map(modelInfo);
    },
    quota: async () => usageReport(await rpc.request<PlanUsage>('get_usage', { skip_behaviors: true })),
    async open(request, dropped) {
      session = new Session(cli, rpc, request.tools);
      session.model = await setUp(cli, rpc, request, dropped);
      return session;
    },
  };
}

export const claude: Driver = {
  conversationsPerProcess: 1,
  abilities: ['maxTokens', 'schema'],
  // It would list a tool of this name as its own `Task`.
  reservedNames: /^Agent$/,
  start,
};
