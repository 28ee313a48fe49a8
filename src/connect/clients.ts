import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '../core/provider.ts';
import type { Format } from './formats/format.ts';
import { json } from './formats/json.ts';
import { toml } from './formats/toml.ts';
import { yaml } from './formats/yaml.ts';
import type { Limits } from './limits.ts';
import type { Setting } from './merge.ts';

/** All that a client may need to be told. */
export interface Access extends Limits {
  /** With no path. */
  readonly url: string;
  readonly token: string;
  /** How to start `llm-gateway mcp`. */
  readonly stdio: { readonly command: string; readonly args: readonly string[]; readonly env: Environment };
}

export interface SettingsFile {
  readonly format: Format;
  path(env: Environment): string;
  /** A file beside it that the client reads only while this one is missing. */
  readonly hides?: string;
  /** An empty file beside it, without which the client first asks for a vendor's key. */
  readonly marker?: string;
  settings(access: Access): Setting[];
}

export interface Client {
  /** Also the name of its token, and so of the caller in the history. */
  readonly name: string;
  readonly display: string;
  /** What it gets. */
  readonly summary: string;
  readonly file?: SettingsFile;
  /** It starts `llm-gateway mcp`. */
  readonly stdio?: boolean;
  /** What the user should know or do afterwards. */
  readonly next: string;
  /** What has to be entered by hand. */
  values?(access: Access): Record<string, string>;
}

const ID = 'llm-gateway';
const TITLE = 'LLM Gateway';
const MODEL = 'default';

const home = (env: Environment): string => (process.platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir();
const xdgConfig = (env: Environment): string => env.XDG_CONFIG_HOME || join(home(env), '.config');

/** The folder that the client's own variable names, or else its usual one in the home folder. */
function folder(env: Environment, variable: string, usual: string): string {
  return resolve(env[variable] || join(home(env), usual));
}

function appData(env: Environment): string {
  if (process.platform === 'win32') return env.APPDATA || join(home(env), 'AppData/Roaming');
  return process.platform === 'darwin' ? join(home(env), 'Library/Application Support') : xdgConfig(env);
}

function zedFolder(env: Environment): string {
  if (process.platform === 'darwin') return join(home(env), '.config/zed');
  return join(appData(env), process.platform === 'win32' ? 'Zed' : 'zed');
}

/** Windows shows a packaged app its own copy of the settings folder, and Claude Desktop's installer makes a package. */
function claudeDesktopFolder(env: Environment): string {
  const packaged =
    env.LOCALAPPDATA && join(env.LOCALAPPDATA, 'Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude');
  return packaged && existsSync(packaged) ? packaged : join(appData(env), 'Claude');
}

function topLevel(kind: Setting['kind'], values: object): Setting[] {
  return Object.entries(values).map(([key, value]) => ({ path: [key], value, kind }));
}

function modelValues({ url, token, contextTokens, outputTokens, images }: Access): Record<string, string> {
  return {
    'Base URL': `${url}/v1`,
    'API key': token,
    'Model ID': MODEL,
    'Context window': String(contextTokens),
    'Max output tokens': String(outputTokens),
    'Supports images': images ? 'yes' : 'no',
  };
}

const cline: Client = {
  name: 'cline',
  display: 'Cline',
  summary: 'models; the CLI is set up, the extension gets values to paste',
  file: {
    format: json,
    path: (env) =>
      env.CLINE_PROVIDER_SETTINGS_PATH ||
      resolve(env.CLINE_DATA_DIR || join(folder(env, 'CLINE_DIR', '.cline'), 'data'), 'settings/providers.json'),
    settings: ({ url, token, contextTokens, outputTokens, images }) => [
      ...topLevel('required', { providers: {}, modes: {}, version: 1 }),
      ...topLevel('choice', { lastUsedProvider: ID }),
      {
        // A provider of our own, so that the user's "OpenAI Compatible" and its key stay as they are.
        path: ['providers', ID],
        value: {
          settings: {
            provider: ID,
            protocol: 'openai-chat',
            client: 'openai-compatible',
            baseUrl: `${url}/v1`,
            apiKey: token,
            model: MODEL,
            contextWindow: contextTokens,
            maxTokens: outputTokens,
            capabilities: ['streaming', 'tools', ...(images ? ['vision'] : [])],
          },
          updatedAt: new Date().toISOString(),
          tokenSource: 'manual',
        },
      },
    ],
  },
  // The extension holds its settings in memory and writes them back, over anybody else's.
  next: 'The CLI is ready. In the settings of the Cline extension, choose "OpenAI Compatible" and enter these values.',
  values: modelValues,
};

const continueDev: Client = {
  name: 'continue',
  display: 'Continue',
  summary: 'models, for the extension and the CLI',
  file: {
    format: yaml,
    path: (env) => join(folder(env, 'CONTINUE_GLOBAL_DIR', '.continue'), 'config.yaml'),
    hides: 'config.json',
    marker: '.onboarding_complete',
    settings: ({ url, token, contextTokens, outputTokens, images }) => [
      ...topLevel('required', { name: 'Local Config', version: '1.0.0', schema: 'v1' }),
      {
        path: ['models', { name: TITLE }],
        value: {
          name: TITLE,
          provider: 'openai',
          model: MODEL,
          apiBase: `${url}/v1`,
          apiKey: token,
          roles: ['chat', 'edit', 'apply'],
          capabilities: ['tool_use', ...(images ? ['image_input'] : [])],
          defaultCompletionOptions: { contextLength: contextTokens, maxTokens: outputTokens },
        },
      },
    ],
  },
  next: `If Continue remembers another model, pick "${TITLE}" in its list.`,
};

function claudeVariables({ url, token, contextTokens, outputTokens }: Access): Record<string, string | undefined> {
  const tiers = ['FABLE', 'OPUS', 'SONNET', 'HAIKU'].map((tier) => [`ANTHROPIC_DEFAULT_${tier}_MODEL`, MODEL]);
  return {
    // These would send some calls elsewhere, or ask for a model that the gateway does not have.
    CLAUDE_CODE_USE_BEDROCK: undefined,
    CLAUDE_CODE_USE_VERTEX: undefined,
    CLAUDE_CODE_USE_FOUNDRY: undefined,
    CLAUDE_CODE_SUBAGENT_MODEL: undefined,
    ANTHROPIC_SMALL_FAST_MODEL: undefined,
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(outputTokens),
    CLAUDE_CODE_MAX_CONTEXT_TOKENS: String(contextTokens),
    ...Object.fromEntries(tiers),
    ANTHROPIC_MODEL: MODEL,
    // Empty, so that a key from the shell is not sent along.
    ANTHROPIC_CUSTOM_HEADERS: '',
    ANTHROPIC_API_KEY: '',
    ANTHROPIC_AUTH_TOKEN: token,
    ANTHROPIC_BASE_URL: url,
  };
}

const claudeCode: Client = {
  name: 'claude-code',
  display: 'Claude Code',
  summary: 'models',
  file: {
    format: json,
    path: (env) => join(folder(env, 'CLAUDE_CONFIG_DIR', '.claude'), 'settings.json'),
    settings: (access) => [
      { path: ['apiKeyHelper'] },
      ...Object.entries(claudeVariables(access)).map(([name, value]) => ({ path: ['env', name], value })),
    ],
  },
  next: 'New sessions go through the gateway. Your Claude login stays as it is.',
};

const codex: Client = {
  name: 'codex',
  display: 'Codex',
  summary: 'models',
  file: {
    format: toml,
    path: (env) => join(folder(env, 'CODEX_HOME', '.codex'), 'config.toml'),
    settings: ({ url, token, contextTokens }) => [
      ...topLevel('choice', { model: MODEL, model_provider: ID, model_context_window: contextTokens }),
      {
        path: ['model_providers', ID],
        value: { name: TITLE, base_url: `${url}/v1`, wire_api: 'responses', experimental_bearer_token: token },
      },
    ],
  },
  next: 'New sessions go through the gateway. Your ChatGPT login stays as it is.',
};

const claudeDesktop: Client = {
  name: 'claude-desktop',
  display: 'Claude Desktop',
  summary: 'MCP tools',
  stdio: true,
  file: {
    format: json,
    path: (env) => join(claudeDesktopFolder(env), 'claude_desktop_config.json'),
    settings: ({ stdio, token }) => [
      { path: ['mcpServers', ID], value: { ...stdio, env: { ...stdio.env, LLM_GATEWAY_CLIENT_TOKEN: token } } },
    ],
  },
  next: 'Quit Claude Desktop and start it again.',
};

const cursor: Client = {
  name: 'cursor',
  display: 'Cursor',
  summary: 'MCP tools',
  file: {
    format: json,
    path: (env) => join(home(env), '.cursor/mcp.json'),
    settings: ({ url, token }) => [
      { path: ['mcpServers', ID], value: { url: `${url}/mcp`, headers: { Authorization: `Bearer ${token}` } } },
    ],
  },
  next: "Cursor has the gateway's tools. It calls models from its own servers, which cannot reach this machine.",
};

const zed: Client = {
  name: 'zed',
  display: 'Zed',
  summary: 'models; the key has to be pasted',
  file: {
    format: json,
    path: (env) => join(zedFolder(env), 'settings.json'),
    settings({ url, contextTokens, outputTokens, images }) {
      const capabilities = { tools: true, images, parallel_tool_calls: false, prompt_cache_key: false };
      const limits = { max_tokens: contextTokens, max_output_tokens: outputTokens };
      const model = { name: MODEL, display_name: TITLE, ...limits, capabilities };
      return [
        {
          path: ['language_models', 'openai_compatible', TITLE],
          value: { api_url: `${url}/v1`, available_models: [model] },
        },
        { path: ['agent', 'default_model'], value: { provider: TITLE, model: MODEL }, kind: 'choice' },
      ];
    },
  },
  next: `Zed keeps keys in the system's keychain. In its agent settings, open "${TITLE}" and enter this key.`,
  values: ({ token }) => ({ 'API key': token }),
};

export const OTHER: Client = {
  name: 'other',
  display: 'Another client',
  summary: 'values to paste',
  next: "Enter these values in the client's settings.",
  values: (access) => ({ ...modelValues(access), 'Anthropic base URL': access.url, 'MCP URL': `${access.url}/mcp` }),
};

export const CLIENTS: readonly Client[] = [cline, continueDev, claudeCode, codex, claudeDesktop, cursor, zed];

/** A name that is not in the table is that of another client. */
export function clientNamed(name: string): Client {
  return CLIENTS.find((client) => client.name === name) ?? { ...OTHER, name, display: name };
}
