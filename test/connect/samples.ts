/** Each client's file as somebody who has used it for a while has it. */
export const OWN_KEY = 'sk-own-key-of-the-user';

export const SAMPLES = {
  cline: {
    file: '.cline/data/settings/providers.json',
    text: `{
  "version": 1,
  "lastUsedProvider": "openai-compatible",
  "modes": {},
  "providers": {
    "openai-compatible": {
      "settings": {
        "provider": "openai-compatible",
        "apiKey": "${OWN_KEY}",
        "model": "mine"
      },
      "updatedAt": "2026-01-01T00:00:00.000Z",
      "tokenSource": "manual"
    }
  }
}
`,
  },
  continue: {
    file: '.continue/config.yaml',
    text: `# Mine.
name:    My assistant   # aligned
version: 1.0.0
schema: v1

models: # in order
    # The old one.
    -   name: Mine
        provider: openai
        model: 'mine'
        apiKey: ${OWN_KEY}
        roles: [chat,edit]
rules:
- >
  Be
  brief.
`,
  },
  'claude-code': {
    file: '.claude/settings.json',
    text: `{
\t"model": "haiku",
\t"apiKeyHelper": "echo ${OWN_KEY}",
\t"enabledPlugins": {"review@team": false},
\t"env": {
\t\t"ANTHROPIC_API_KEY": "${OWN_KEY}",
\t\t"ANTHROPIC_AUTH_TOKEN"  :  "${OWN_KEY}",
\t\t"ANTHROPIC_CUSTOM_HEADERS": "x-key: ${OWN_KEY}",
\t\t"CLAUDE_CODE_USE_BEDROCK": "1",
\t\t"EDITOR": "vi"
\t}
}
`,
  },
  codex: {
    file: '.codex/config.toml',
    text: `#:schema ./schema.json
developer_instructions = """
model = "in a string"
[model_providers.llm-gateway]
"""
  model   = 'gpt-5.5'  # the best
notify = [
  # [none]
]

[model_providers.mine]
name = "Mine # not a comment"
base_url = "http://127.0.0.1:9/v1"
experimental_bearer_token = "${OWN_KEY}"

[profiles."a.b"]
model = "other"
`,
  },
  'claude-desktop': {
    file: '.config/Claude/claude_desktop_config.json',
    text: `{"mcpServers":{"files":{"command":"files","env":{"KEY":"${OWN_KEY}"}}},"scale":1.50}`,
  },
  cursor: {
    file: '.cursor/mcp.json',
    text: `{
  "mcpServers": {
    "llm-gateway": { "url": "http://127.0.0.1:9/mcp", "headers": { "Authorization": "Bearer ${OWN_KEY}" } }
  }
}
`,
  },
  zed: {
    file: '.config/zed/settings.json',
    text: `// Zed settings
{ // mine
  /* Größe */ "ui_font_size": 16,
  "language_models": {
    // "openai": { "key": "${OWN_KEY}" }
  },
  "agent": {
    "default_model": { "provider": "zed.dev", "model": "sonnet" }, // for now
  },
}
`,
  },
};

export type Name = keyof typeof SAMPLES;
export const NAMES = Object.keys(SAMPLES) as Name[];
