import { randomUUID } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { JsonObject } from '../../core/json.ts';
import type { Environment } from '../../core/provider.ts';
import type { Cli } from '../bridge.ts';
import { type Child, outputOf } from '../process/child.ts';
import type { Rpc } from '../process/rpc.ts';
import type { Model } from './wire.ts';

/** So large that Codex never compacts a history or cuts a tool result. The vendor refuses what does not fit. */
const NO_LIMIT = 100_000_000;
const KEY_VARIABLE = 'LLM_GATEWAY_UPSTREAM_KEY';
const PROVIDER = 'llm-gateway-bridge';

const FEATURES = `shell_tool unified_exec view_image apps plugins remote_plugin hooks multi_agent multi_agent_v2 goals
  memories image_generation browser_use computer_use sleep_tool tool_suggest shell_snapshot skill_mcp_dependency_install
  workspace_dependencies unbounded_connection_retries fast_mode`;
/** Of the features that the user turned on, those that Codex may need to reach its vendor. Others can add tools. */
const CONNECTING_FEATURE = /proxy|auth|identity/;

const SWITCHES = `include_environment_context include_permissions_instructions include_apps_instructions
  include_collaboration_mode_instructions skills.include_instructions skills.bundled.enabled agents.enabled
  analytics.enabled tools.update_plan.enabled tools.experimental_request_user_input.enabled`;

/** Flags alone leave most models with a JavaScript tool, through which alone they could reach the caller's. */
const PLAIN_MODEL = {
  tool_mode: 'direct',
  experimental_supported_tools: [],
  multi_agent_version: null,
  apply_patch_tool_type: null,
  supports_search_tool: false,
  context_window: NO_LIMIT,
  max_context_window: NO_LIMIT,
  auto_compact_token_limit: null,
};

/** A provider entry of our own, because the built-in one cannot be told not to retry and can be pointed at us. */
export function vendorProvider({ baseUrl, apiKey }: Cli, version: string): JsonObject {
  return {
    name: baseUrl ? 'Proxy' : 'OpenAI',
    base_url: baseUrl ?? (apiKey && 'https://api.openai.com/v1'),
    // As in the built-in entry. OpenAI serves its newer models only to a Codex that states its version.
    http_headers: { version },
    ...(apiKey ? { env_key: KEY_VARIABLE } : { requires_openai_auth: true }),
  };
}

/** A company's proxy could not pass the probe on to this machine. */
function directLoopback({ env }: Cli): Environment {
  const hosts = [env.NO_PROXY ?? env.no_proxy, '127.0.0.1'].filter(Boolean).join(',');
  return { NO_PROXY: hosts, no_proxy: hosts };
}

export async function launchCodex(cli: Cli): Promise<{ child: Child; models: readonly Model[] }> {
  const { models }: { models: Model[] } = JSON.parse(await outputOf(cli.launch(['debug', 'models', '--bundled'])));
  const catalog = join(cli.folder, `${randomUUID()}.json`);
  await writeFile(catalog, JSON.stringify({ models: models.map((model) => ({ ...model, ...PLAIN_MODEL })) }));
  const off = [...FEATURES.split(/\s+/).map((name) => `features.${name}`), ...SWITCHES.split(/\s+/)];
  const config = {
    ...Object.fromEntries(off.map((name) => [name, false])),
    web_search: 'disabled',
    project_doc_max_bytes: 0,
    notify: [],
    tool_output_token_limit: NO_LIMIT,
    model_context_window: NO_LIMIT,
    model_auto_compact_token_limit: NO_LIMIT,
    model_catalog_json: catalog,
    model_provider: 'openai',
  };
  const overrides = Object.entries(config).flatMap(([key, value]) => ['-c', `${key}=${JSON.stringify(value)}`]);
  const child = cli.launch(['app-server', ...overrides], { ...directLoopback(cli), [KEY_VARIABLE]: cli.apiKey });
  child.exited.then(() => rm(catalog)).catch(() => {});
  return { child, models };
}

export interface ThreadOptions {
  readonly model?: string;
  readonly tools: readonly JsonObject[];
  readonly provider: JsonObject;
}

export interface StartedThread {
  readonly thread: { readonly id: string };
  readonly instructionSources: readonly string[];
}

interface Configuration {
  readonly config: { readonly mcp_servers?: JsonObject };
  /** By the dotted name of each setting that was made anywhere. */
  readonly origins: JsonObject;
}

/** Codex reads its configuration anew for each thread, and turns a server or a feature off only by name. */
function withoutExtras({ config, origins }: Configuration): JsonObject {
  const servers = Object.keys(config.mcp_servers ?? {}).map((name) => [name, { enabled: false }]);
  const features = Object.keys(origins)
    .flatMap((setting) => /^features\.([^.]+)/.exec(setting)?.[1] ?? [])
    .filter((name) => !CONNECTING_FEATURE.test(name))
    .map((name) => [name, false]);
  return { mcp_servers: Object.fromEntries(servers), features: Object.fromEntries(features) };
}

export async function startThread(cli: Cli, rpc: Rpc, options: ThreadOptions): Promise<StartedThread> {
  const configuration = await rpc.request<Configuration>('config/read');
  return rpc.request('thread/start', {
    model: options.model,
    modelProvider: PROVIDER,
    dynamicTools: options.tools,
    cwd: cli.workingDirectory,
    ephemeral: true,
    baseInstructions: '',
    developerInstructions: '',
    environments: [],
    sandbox: 'read-only',
    approvalPolicy: 'never',
    experimentalRawEvents: true,
    config: {
      ...withoutExtras(configuration),
      model_providers: { [PROVIDER]: { ...options.provider, request_max_retries: 0, stream_max_retries: 0 } },
    },
  });
}
