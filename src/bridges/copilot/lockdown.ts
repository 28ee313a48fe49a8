import type { Cli } from '../bridge.ts';
import type { Child } from '../process/child.ts';

/** The options of every session. */
export const LOCK_DOWN = {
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

export function launchCopilot({ baseUrl, apiKey, launch }: Cli): Child {
  // With a base URL it will not start without a model, though each session names its own.
  const env = baseUrl
    ? { COPILOT_OFFLINE: 'true', COPILOT_PROVIDER_BASE_URL: baseUrl, COPILOT_MODEL: 'unused' }
    : { ...(apiKey && { COPILOT_GITHUB_TOKEN: apiKey }) };
  return launch(['--headless', '--stdio', '--no-auto-update', '--log-level', 'none'], env);
}
