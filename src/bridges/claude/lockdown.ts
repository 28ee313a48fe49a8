import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '../../core/json.ts';
import type { Cli } from '../bridge.ts';
import type { Child } from '../process/child.ts';
import type { Rpc } from '../process/rpc.ts';

export const TOOL_SERVER = 'gateway';
export const LONGEST_WAIT_MS = 2 * 86_400_000;
/** The most that Claude Code takes from a tool. It would write more to a file, and show the model the file's name. */
export const LONGEST_RESULT = 500_000;

/**
 * Claude Code asks the model again by itself after a cut-off, an empty answer or a bad tool call, and has no switch
 * for that. But it sends nothing while it believes the context to be full, and this variable sets that limit.
 */
export function gate(state: 'open' | 'shut'): Record<string, string> {
  return { CLAUDE_CODE_BLOCKING_LIMIT_OVERRIDE: state === 'open' ? '1000000000' : '1' };
}

/** The lowest limit is one token, which Claude Code reckons as four characters. */
export function isStoppedByGate(blocks: readonly JsonObject[]): boolean {
  return blocks.some(({ text }) => typeof text === 'string' && text.trim().length >= 4);
}

const FLAGS = [
  ['--print', '--verbose', '--include-partial-messages'],
  ['--input-format', 'stream-json', '--output-format', 'stream-json', '--thinking-display', 'summarized'],
  // Not `--bare`, which loses the login.
  ['--safe-mode', '--setting-sources', '', '--strict-mcp-config', '--disable-slash-commands'],
  ['--tools', '', '--permission-mode', 'dontAsk', '--allowedTools', `mcp__${TOOL_SERVER}`],
  ['--no-session-persistence'],
].flat();

const DISABLED = [
  'ATTACHMENTS',
  'AUTO_MEMORY',
  'CURRENT_DATE',
  'ENVIRONMENT_INFO',
  'GIT_INSTRUCTIONS',
  'NONESSENTIAL_TRAFFIC',
  'NONSTREAMING_FALLBACK',
];

const VARIABLES = {
  ...Object.fromEntries(DISABLED.map((feature) => [`CLAUDE_CODE_DISABLE_${feature}`, '1'])),
  ...gate('shut'),
  DISABLE_COMPACT: '1',
  ENABLE_TOOL_SEARCH: 'false',
  CLAUDE_CODE_MAX_RETRIES: '0',
  CLAUDE_CODE_NO_MODEL_FALLBACK: '1',
  CLAUDE_AGENT_SDK_MCP_NO_PREFIX: '1',
  CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH: '1000000',
  CLAUDE_CODE_MAX_TOOL_USE_CONCURRENCY: '128',
  MAX_MCP_OUTPUT_TOKENS: '1000000',
};

export function launchClaude({ folder, baseUrl, apiKey, launch }: Cli): Child {
  const env = {
    ...VARIABLES,
    ANTHROPIC_BASE_URL: baseUrl ?? 'https://api.anthropic.com',
    ANTHROPIC_AUTH_TOKEN: '',
    ...(apiKey ? {} : { ANTHROPIC_API_KEY: '' }),
  };
  // Given as settings too, since only those beat the variables in ~/.claude.json, which may point at this gateway.
  const settings = join(folder, 'settings.json');
  if (!existsSync(settings)) writeFileSync(settings, JSON.stringify({ env, attribution: { commit: '', pr: '' } }));
  // Its cache would gain a log for every conversation with tools.
  return launch([...FLAGS, '--settings', settings], { ...env, ANTHROPIC_API_KEY: apiKey, XDG_CACHE_HOME: folder });
}

/** Each change reads ~/.claude.json again, so each repeats the key, which would else lose to one that was left there. */
export function setVariables({ apiKey }: Cli, rpc: Rpc, env: Record<string, string>): Promise<unknown> {
  return rpc.request('apply_flag_settings', { settings: { env: { ...env, ANTHROPIC_API_KEY: apiKey } } });
}
