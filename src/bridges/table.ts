import type { Bridge } from './bridge.ts';

export const BRIDGES: readonly Bridge[] = [
  {
    kind: 'claude',
    display: 'Claude Code',
    program: 'claude',
    pool: 'anthropic',
    vendor: 'anthropic',
    variables: [
      'CLAUDE_CONFIG_DIR',
      'CLAUDE_CODE_OAUTH_TOKEN',
      'CLAUDE_CODE_GIT_BASH_PATH',
      'CLAUDE_CODE_CERT_STORE',
      'CLAUDE_CODE_CLIENT_CERT',
      'CLAUDE_CODE_CLIENT_KEY',
      'CLAUDE_CODE_CLIENT_KEY_PASSPHRASE',
    ],
    install: 'npm install -g @anthropic-ai/claude-code',
    signIn: 'claude auth login',
    caution:
      'Anthropic restricts using a plan through other tools, and may refuse such calls or bill them as extra usage.',
    termsUrl: 'https://www.anthropic.com/legal/consumer-terms',
    driver: async () => (await import('./claude/driver.ts')).claude,
  },
  {
    kind: 'copilot',
    display: 'GitHub Copilot CLI',
    program: 'copilot',
    pool: 'github',
    vendor: 'github-copilot',
    variables: ['COPILOT_HOME', 'COPILOT_GITHUB_TOKEN', 'COPILOT_GH_HOST', 'GH_HOST', 'GH_CONFIG_DIR'],
    install: 'npm install -g @github/copilot',
    signIn: 'copilot login',
    caution: 'Calls draw on your Copilot credits, and GitHub restricts excessive automated use.',
    termsUrl: 'https://docs.github.com/en/site-policy/github-terms/github-terms-for-additional-products-and-features',
    driver: async () => (await import('./copilot/driver.ts')).copilot,
  },
];
