import * as z from 'zod';

/** One entry under `providers`, for an HTTP provider or a bridge. */
export const providerEntry = z.strictObject({
  kind: z.string().meta({ description: 'openai, responses, anthropic, ollama, a preset such as groq, or a bridge.' }),
  baseUrl: z
    .url({ protocol: /^https?$/ })
    .optional()
    .meta({ description: "As that vendor's SDK takes it. For a bridge, where the CLI sends its own traffic." }),
  apiKeyEnv: z.string().optional().meta({ description: 'The variable that holds the key.' }),
  apiKeyFile: z.string().optional().meta({ description: 'A file that holds the key.' }),
  apiKey: z.string().optional().meta({ description: 'The key itself. Never exported.', secret: true }),
  location: z.enum(['cloud', 'local']).optional().meta({ description: 'Personal data is redacted for `cloud`.' }),
  models: z.array(z.string()).optional().meta({ description: 'Left out: ask the provider.' }),
  command: z.string().optional().meta({ description: 'The program of a bridge. Left out: found on PATH.' }),
});

export type ProviderEntry = z.output<typeof providerEntry>;
