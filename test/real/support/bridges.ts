import { rm } from 'node:fs/promises';
import { scratchDir, startTestGateway } from '../../support/gateway.ts';
import { type Script, startUpstream } from '../../support/upstream.ts';
import { sealedEnv } from './programs.ts';

/** One model of each bridge. */
export const MODELS = { claude: 'claude/sonnet', codex: 'codex/gpt-6-sol', copilot: 'copilot/gpt-5-mini' };
export type Kind = keyof typeof MODELS;
export const KINDS = Object.keys(MODELS) as Kind[];

/** The `providers` setting that sends the three CLIs' own traffic to a scripted upstream. Use with `sealedEnv`. */
export function bridgeEntries(url: string) {
  return {
    claude: { kind: 'claude', baseUrl: url, apiKey: 'key-for-claude' },
    codex: { kind: 'codex', baseUrl: `${url}/v1`, apiKey: 'key-for-codex' },
    copilot: { kind: 'copilot', baseUrl: `${url}/v1`, apiKey: 'key-for-copilot' },
  };
}

export interface BridgedOptions {
  script?: Script;
  /** More of workspace.yaml. */
  settings?: object;
  /** In place of `bridgeEntries`. */
  providers?(url: string, home: string): object;
  /** Fills the home folder before the gateway starts, and may return more variables. */
  prepare?(home: string, url: string): Promise<Record<string, string> | undefined>;
}

/** A whole gateway over the real Claude Code, Codex and Copilot CLIs, each started on first use in a scratch home. */
export async function startBridged({ script, settings, providers = bridgeEntries, prepare }: BridgedOptions = {}) {
  const [upstream, home] = await Promise.all([startUpstream(script), scratchDir()]);
  const env = { ...sealedEnv(home), ...(await prepare?.(home, upstream.url)) };
  const gateway = await startTestGateway({ providers: providers(upstream.url, home), ...settings }, { env });
  return {
    ...gateway,
    upstream,
    home,
    async close() {
      await gateway.close(0);
      await upstream.close();
      await rm(home, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

export type Bridged = Awaited<ReturnType<typeof startBridged>>;
