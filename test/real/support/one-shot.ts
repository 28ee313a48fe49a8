import type { Kind } from './bridges.ts';

/** How a wrapper would start each CLI for one prompt, with all its defaults and its traffic sent to `url`. */
export function oneShot(kind: Kind, url: string, prompt: string): { args: string[]; env: Record<string, string> } {
  const provider = `model_providers.scripted={name="Scripted",base_url="${url}/v1",env_key="SCRIPTED_KEY"}`;
  const stream = ['--output-format', 'stream-json', '--verbose', '--include-partial-messages'];
  return {
    claude: {
      args: ['-p', prompt, '--model', 'sonnet', ...stream],
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'key', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
    },
    codex: {
      args: [
        'exec',
        '--json',
        '--skip-git-repo-check',
        '-m',
        'gpt-6-sol',
        '-c',
        provider,
        '-c',
        'model_provider="scripted"',
        prompt,
      ],
      env: { SCRIPTED_KEY: 'key' },
    },
    copilot: {
      args: ['-p', prompt, '--output-format', 'json', '--no-auto-update'],
      env: { COPILOT_OFFLINE: 'true', COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_MODEL: 'gpt-5-mini' },
    },
  }[kind];
}
