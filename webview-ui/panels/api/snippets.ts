import { TOKEN_VARIABLE as TOKEN } from '../../host/host.ts';

const PROMPT = 'Say hello.';

/** A model's name comes from its provider, so it is quoted like any other untrusted text. */
const forShell = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** Examples that run as they are, by title. */
export function snippets(url: string, model: string): Record<string, string> {
  // The escape keeps a name from being taken for the place where the token goes.
  const name = JSON.stringify(model).replaceAll('$', '\\u0024');
  const messages = `[{"role": "user", "content": "${PROMPT}"}]`;
  return {
    curl: `curl ${url}/v1/chat/completions \\
  -H "Authorization: Bearer ${TOKEN}" \\
  -H "Content-Type: application/json" \\
  -d ${forShell(`{"model": ${name}, "messages": ${messages}}`)}`,

    Python: `from openai import OpenAI

client = OpenAI(base_url="${url}/v1", api_key="${TOKEN}")
answer = client.chat.completions.create(
    model=${name},
    messages=${messages},
)
print(answer.choices[0].message.content)`,

    'OpenAI SDK': `import OpenAI from "openai";

const client = new OpenAI({ baseURL: "${url}/v1", apiKey: "${TOKEN}" });
const answer = await client.responses.create({ model: ${name}, input: "${PROMPT}" });
console.log(answer.output_text);`,

    'Anthropic SDK': `import Anthropic from "@anthropic-ai/sdk";

const client = new Anthropic({ baseURL: "${url}", apiKey: "${TOKEN}" });
const answer = await client.messages.create({
  model: ${name},
  max_tokens: 1024,
  messages: ${messages},
});
console.log(answer.content.at(-1).text);`,

    MCP: JSON.stringify(
      {
        mcpServers: {
          'llm-gateway': { type: 'http', url: `${url}/mcp`, headers: { Authorization: `Bearer ${TOKEN}` } },
        },
      },
      null,
      2,
    ),
  };
}
