# A workspace.yaml to copy from. Every key is optional; docs/settings.md lists them all.
# It holds no secret, so it can be committed and shared.

# What the model name `default` stands for. The status bar's picker sets these two.
defaultModel: claude/sonnet
clientModels:
  continue: ollama/qwen2.5-coder:7b

providers:
  # Listing a bridge turns it on. It uses the login that you made in the vendor's CLI.
  claude: { kind: claude }
  codex: { kind: codex }
  # A preset knows its address and its usual variable, here GROQ_API_KEY.
  groq: { kind: groq }
  # Any compatible server. It counts as cloud, and so gets placeholders, unless `location` says local.
  work:
    kind: openai
    baseUrl: https://llm.example.com/v1
    apiKeyEnv: WORK_KEY
    models: [large, small]

routing:
  # When a plan is used up or a provider fails, the next one serves.
  order: [claude, codex, work/large]
  aliases:
    quick: [work/small, claude/haiku]
  # For the model `auto`.
  rules:
    - { task: summarise, models: [work/small] }

wallet:
  budgets:
    providers:
      work: { day: 5, month: 60 } # US dollars

guards:
  pii: cloud_only
  injection: warn
  output: tag
  terms: [Project Marzipan] # hidden like personal data
  patterns:
    TICKET: 'CASE-\d{6}'

cache: { exact: true, semantic: false }
compression: { mode: off }
